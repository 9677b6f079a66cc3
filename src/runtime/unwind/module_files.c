#include "runtime/unwind/module_files.h"

#include "base/map.h"
#include "runtime/store.h"
#include "runtime/unwind/image.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct sonde_map ids; /* by hashes of a file's path and of its version */
static char own_library[PATH_MAX];

/* Reads /proc/self/maps by raw system calls, which are neither measured nor cancellation points. */
static struct {
    long descriptor;
    size_t at, size;
    char chunk[4096];
    char line[PATH_MAX + 128];
} maps;

static bool read_line(void)
{
    for (size_t length = 0;;) {
        if (maps.at == maps.size) {
            long size = syscall(SYS_read, maps.descriptor, maps.chunk, sizeof maps.chunk);
            if (size < 0 && errno == EINTR)
                continue;
            if (size <= 0)
                return false;
            maps.at = 0;
            maps.size = (size_t)size;
        }
        char next = maps.chunk[maps.at++];
        if (next == '\n') {
            maps.line[length] = '\0';
            return true;
        }
        if (length + 1 < sizeof maps.line)
            maps.line[length++] = next;
    }
}

/* Also steps over the character that ends the number. */
static uintptr_t read_hex(const char **text)
{
    static const char digits[] = "0123456789abcdef";
    uintptr_t value = 0;
    for (const char *digit; (digit = memchr(digits, *(*text)++, sizeof digits - 1));)
        value = value * 16 + (uintptr_t)(digit - digits);
    return value;
}

/* The kernel knows a file's absolute path even after the program has changed its directory. */
static char *mapped_path(uintptr_t address)
{
    maps.descriptor =
        syscall(SYS_openat, (long)AT_FDCWD, "/proc/self/maps", (long)(O_RDONLY | O_CLOEXEC));
    if (maps.descriptor < 0)
        return NULL;
    maps.at = maps.size = 0;
    bool found = false;
    while (!found && read_line()) {
        const char *text = maps.line;
        uintptr_t start = read_hex(&text);
        found = address >= start && address < read_hex(&text);
    }
    syscall(SYS_close, maps.descriptor);
    return found ? strchr(maps.line, '/') : NULL;
}

static bool cut_suffix(char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    if (length < suffix_length || strcmp(text + length - suffix_length, suffix) != 0)
        return false;
    text[length - suffix_length] = '\0';
    return true;
}

/* The result lasts until the next call. `gone` tells that the path no longer names that file. */
static const char *find_path(const struct dl_phdr_info *image, bool *gone)
{
    uintptr_t start = image->dlpi_addr + sonde_image_segment(image, PT_LOAD)->p_vaddr;
    *gone = start == getauxval(AT_SYSINFO_EHDR);
    if (*gone)
        return "[vdso]";
    char *path = mapped_path(start);
    if (path) {
        *gone = cut_suffix(path, " (deleted)");
        return path;
    }
    const char *name =
        sonde_image_is_executable(image) ? (const char *)getauxval(AT_EXECFN) : image->dlpi_name;
    return name ? name : "";
}

void sonde_module_files_set_own(const struct dl_phdr_info *library)
{
    bool gone;
    const char *path = find_path(library, &gone);
    size_t size = strlen(path) + 1;
    if (size <= sizeof own_library)
        memcpy(own_library, path, size);
}

static bool is_own(const char *path)
{
    static const char adapters[] = "/sonde/";
    const char *slash = strrchr(own_library, '/');
    if (!slash)
        return false;
    size_t length = (size_t)(slash - own_library);
    return strcmp(path, own_library) == 0 ||
           (strncmp(path, own_library, length) == 0 &&
            strncmp(path + length, adapters, sizeof adapters - 1) == 0);
}

static void read_version(const struct dl_phdr_info *image, const char *path,
                         struct sonde_rec_module *version)
{
    const uint8_t *build_id;
    size_t size = sonde_image_build_id(image, &build_id);
    if (size && size <= sizeof version->build_id) {
        version->build_id_size = (uint8_t)size;
        memcpy(version->build_id, build_id, size);
    }
    struct stat status = {0};
    if (path && syscall(SYS_newfstatat, (long)AT_FDCWD, path, &status, 0L) == 0) {
        version->file_size = (uint64_t)status.st_size;
        version->file_mtime_ns =
            (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    }
}

static uint32_t write_entry(const char *path, struct sonde_rec_module *version)
{
    size_t path_size = strlen(path) + 1;
    struct sonde_rec_module *entry =
        sonde_store_begin(SONDE_REC_MODULE, sizeof *entry + path_size, &version->id);
    if (!entry)
        return 0;
    version->entry = entry->entry;
    *entry = *version;
    memcpy(entry->path, path, path_size);
    sonde_store_commit();
    return version->id;
}

void sonde_module_files_identify(struct sonde_module *module)
{
    bool gone;
    const char *path = find_path(&module->image, &gone);
    module->id = 0;
    module->own = is_own(path);
    if (module->own)
        return;
    struct sonde_rec_module version;
    memset(&version, 0, sizeof version); /* all of its bytes are hashed */
    read_version(&module->image, gone ? NULL : path, &version);
    uint64_t path_hash = sonde_hash_bytes(0, path, strlen(path));
    uint64_t version_hash = sonde_hash_bytes(0, &version, sizeof version);
    module->id = (uint32_t)sonde_map_get(&ids, path_hash, version_hash);
    if (module->id)
        return;
    module->id = write_entry(path, &version);
    if (module->id)
        sonde_map_put(&ids, path_hash, version_hash, module->id);
}

/* Not freed: another of the parent's threads may have been in the middle of changing it. */
void sonde_module_files_forget(void)
{
    ids = (struct sonde_map){0};
}
