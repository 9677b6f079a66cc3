/* Filtering at compile time. No compiler can match a Score-P filter, so the calls of hooks are
 * taken out of what it has made: the relocations say where they are. */
#include "cli/cc.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct object {
    uint8_t *bytes; /* the file itself, mapped */
    size_t size;
    Elf *elf;
    GElf_Ehdr header;
    struct sonde_symbol_ranges excluded;
};

/* An instruction whose last four bytes are relocated, and what takes its place. */
static const struct replacement {
    size_t opcode_size;
    uint8_t opcode[2];
    uint8_t harmless[6];
} x86_replacements[] = {
    {1, {0xe8}, {0x0f, 0x1f, 0x44, 0, 0}},                   /* call: nop */
    {2, {0xff, 0x15}, {0x66, 0x0f, 0x1f, 0x44, 0, 0}},       /* call through a table: nop */
    {1, {0xe9}, {0xc3, 0x90, 0x90, 0x90, 0x90}},             /* jmp: ret */
    {2, {0xff, 0x25}, {0xc3, 0x90, 0x90, 0x90, 0x90, 0x90}}, /* jmp through a table: ret */
};

static bool replace_on_x86(uint8_t *operand)
{
    for (size_t i = 0; i < SONDE_COUNT_OF(x86_replacements); i++) {
        const struct replacement *row = &x86_replacements[i];
        uint8_t *start = operand - row->opcode_size;
        if (memcmp(start, row->opcode, row->opcode_size) == 0) {
            memcpy(start, row->harmless, row->opcode_size + sizeof(int32_t));
            return true;
        }
    }
    return false;
}

static bool replace_on_arm(uint8_t *instruction, uint64_t type)
{
    static const uint32_t nop = 0xd503201f, ret = 0xd65f03c0;
    if (type != R_AARCH64_CALL26 && type != R_AARCH64_JUMP26)
        return false;
    memcpy(instruction, type == R_AARCH64_CALL26 ? &nop : &ret, sizeof nop);
    return true;
}

static bool is_hook(const char *name)
{
    static const char *const hooks[] = {"__sonde_enter__", "__return__", "__cyg_profile_func_enter",
                                        "__cyg_profile_func_exit"};
    size_t length = name ? strcspn(name, "@") : 0; /* a linked binary names the version too */
    for (size_t i = 0; length && i < SONDE_COUNT_OF(hooks); i++) {
        if (strlen(hooks[i]) == length && memcmp(name, hooks[i], length) == 0)
            return true;
    }
    return false;
}

static const char *symbol_name(Elf *elf, size_t table, size_t index)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Scn *section = elf_getscn(elf, table);
    return gelf_getshdr(section, &header) &&
                   gelf_getsym(elf_getdata(section, NULL), (int)index, &symbol)
               ? elf_strptr(elf, header.sh_link, symbol.st_name)
               : NULL;
}

static bool lies_within(const struct object *object, uint64_t offset, uint64_t size)
{
    return offset >= sizeof(Elf64_Ehdr) && offset <= object->size && size <= object->size - offset;
}

static void strip_section(struct object *object, const GElf_Shdr *table, const GElf_Shdr *code)
{
    size_t section = object->header.e_type == ET_REL ? table->sh_info : 0;
    for (uint64_t at = 0; at + sizeof(Elf64_Rela) <= table->sh_size; at += sizeof(Elf64_Rela)) {
        Elf64_Rela entry;
        uint8_t *stored = object->bytes + table->sh_offset + at;
        memcpy(&entry, stored, sizeof entry);
        uint64_t offset = code->sh_offset + entry.r_offset - code->sh_addr;
        if (!sonde_symbol_ranges_find(&object->excluded,
                                      sonde_object_place(section, entry.r_offset)) ||
            !is_hook(symbol_name(object->elf, table->sh_link, ELF64_R_SYM(entry.r_info))) ||
            !lies_within(object, offset, sizeof(int32_t)))
            continue;
        if (object->header.e_machine == EM_X86_64
                ? replace_on_x86(object->bytes + offset)
                : replace_on_arm(object->bytes + offset, ELF64_R_TYPE(entry.r_info)))
            memcpy(stored, &(Elf64_Rela){.r_offset = entry.r_offset}, sizeof entry);
    }
}

static void strip_sections(struct object *object)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
        GElf_Shdr table;
        GElf_Shdr code;
        if (gelf_getshdr(section, &table) && table.sh_type == SHT_RELA &&
            lies_within(object, table.sh_offset, table.sh_size) &&
            gelf_getshdr(elf_getscn(object->elf, table.sh_info), &code) &&
            (code.sh_flags & SHF_EXECINSTR))
            strip_section(object, &table, &code);
    }
}

static bool is_machine_code(struct object *object)
{
    const GElf_Ehdr *header = gelf_getehdr(object->elf, &object->header);
    return header && header->e_ident[EI_CLASS] == ELFCLASS64 &&
           header->e_ident[EI_DATA] == ELFDATA2LSB &&
           (header->e_machine == EM_X86_64 || header->e_machine == EM_AARCH64);
}

bool sonde_strip_hooks(const char *path, const struct sonde_filter *filter,
                       struct sonde_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return true;
    struct object object = {.size = (size_t)status.st_size};
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return sonde_fail(error, "cannot change %s: %s", path, strerror(errno));
    object.bytes = mmap(NULL, object.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    bool done = object.bytes != MAP_FAILED ||
                sonde_fail(error, "cannot change %s: %s", path, strerror(errno));
    close(fd);
    if (!done)
        return false;
    elf_version(EV_CURRENT);
    object.elf = elf_memory((char *)object.bytes, object.size);
    if (is_machine_code(&object)) {
        done = sonde_find_excluded(path, filter, &object.excluded, error);
        strip_sections(&object);
    }
    elf_end(object.elf);
    munmap(object.bytes, object.size);
    sonde_symbol_ranges_free(&object.excluded);
    return done;
}
