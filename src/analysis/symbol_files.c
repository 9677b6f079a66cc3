#include "analysis/symbol_files.h"

#include "base/alloc.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static const char system_debug_directory[] = "/usr/lib/debug";

/* Returns NULL with errno set; ENOEXEC stands for anything but an ELF file. */
static Elf *open_elf(const char *path, struct stat *status)
{
    if (stat(path, status) != 0)
        return NULL;
    errno = ENOEXEC;
    int descriptor = S_ISREG(status->st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0) {
        elf_end(elf);
        elf = NULL;
    }
    close(descriptor);
    errno = ENOEXEC;
    return elf;
}

static bool has_build_id(Elf *elf, const struct sonde_rec_module *module)
{
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    if (size > (ssize_t)sizeof module->build_id)
        size = sizeof module->build_id;
    return size == module->build_id_size && memcmp(id, module->build_id, size) == 0;
}

static bool is_unchanged(Elf *elf, const struct stat *status, const struct sonde_rec_module *module)
{
    if (module->build_id_size)
        return has_build_id(elf, module);
    uint64_t mtime_ns = (uint64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;
    return (uint64_t)status->st_size == module->file_size && mtime_ns == module->file_mtime_ns;
}

static bool has_checksum(Elf *elf, GElf_Word checksum)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

struct search {
    const struct sonde_rec_module *module;
    struct stat binary;
    const char *link; /* the name in the binary's debug link, or NULL */
    GElf_Word checksum;
    Elf *found;
};

/* Releases `path`. */
static void try_debug_file(struct search *search, char *path)
{
    struct stat status;
    Elf *elf = search->found ? NULL : open_elf(path, &status);
    free(path);
    if (!elf)
        return;
    bool is_binary =
        status.st_dev == search->binary.st_dev && status.st_ino == search->binary.st_ino;
    if (!is_binary && (search->module->build_id_size ? has_build_id(elf, search->module)
                                                     : has_checksum(elf, search->checksum)))
        search->found = elf;
    else
        elf_end(elf);
}

static void try_debug_directory(struct search *search, const char *root)
{
    if (search->module->build_id_size) {
        char *id = sonde_symbol_files_stamp(search->module);
        try_debug_file(search, sonde_format("%s/.build-id/%.2s/%s.debug", root, id, id + 2));
        free(id);
    }
    if (search->link)
        try_debug_file(search, sonde_format("%s/%s", root, search->link));
}

static void try_debug_link(struct search *search, const char *binary)
{
    int length = (int)(strrchr(binary, '/') - binary);
    const char *link = search->link;
    try_debug_file(search, sonde_format("%.*s/%s", length, binary, link));
    try_debug_file(search, sonde_format("%.*s/.debug/%s", length, binary, link));
    try_debug_file(search, sonde_format("%s%.*s/%s", system_debug_directory, length, binary, link));
}

static Elf *find_debug_file(struct search *search)
{
    const char *setting = getenv("SONDE_DEBUG_PATH");
    char *roots = sonde_format("%s:%s", setting ? setting : "", system_debug_directory);
    char *rest = NULL;
    for (char *root = strtok_r(roots, ":", &rest); root; root = strtok_r(NULL, ":", &rest))
        try_debug_directory(search, root);
    free(roots);
    if (search->link) {
        try_debug_link(search, search->module->path);
        char *target = realpath(search->module->path, NULL);
        if (target)
            try_debug_link(search, target);
        free(target);
    }
    return search->found;
}

bool sonde_symbol_files_open(struct sonde_symbol_files *files,
                             const struct sonde_rec_module *module, struct sonde_error *error)
{
    elf_version(EV_CURRENT);
    struct search search = {.module = module};
    files->binary = open_elf(module->path, &search.binary);
    if (!files->binary) {
        sonde_fail(error, "%s cannot be read (%s)", module->path, strerror(errno));
    } else if (!is_unchanged(files->binary, &search.binary, module)) {
        sonde_fail(error, "%s has changed since the run", module->path);
        elf_end(files->binary);
        files->binary = NULL;
    } else if (module->path[0] == '/') {
        search.link = dwelf_elf_gnu_debuglink(files->binary, &search.checksum);
    }
    files->debug = find_debug_file(&search);
    return files->binary || files->debug;
}

void sonde_symbol_files_close(struct sonde_symbol_files *files)
{
    elf_end(files->binary);
    elf_end(files->debug);
    *files = (struct sonde_symbol_files){0};
}

char *sonde_symbol_files_stamp(const struct sonde_rec_module *module)
{
    if (!module->build_id_size)
        return sonde_format("%" PRIu64 "@%" PRIu64, module->file_size, module->file_mtime_ns);
    char *text = sonde_calloc(module->build_id_size + 1, 2);
    for (size_t i = 0; i < module->build_id_size; i++)
        snprintf(text + 2 * i, 3, "%02x", module->build_id[i]);
    return text;
}
