#include "runtime/imports.h"

#include "runtime/arch.h"
#include "runtime/unwind/image.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct relocations {
    const Elf64_Rela *first;
    size_t size; /* in bytes */
};

struct tables {
    const Elf64_Sym *symbols;
    const char *names;
    struct relocations data, calls;
    const Elf64_Versym *versions;
    const Elf64_Verneed *needs;
    const Elf64_Verdef *definitions;
};

/* The loader adds the bias to the addresses in a dynamic section only if it can write to it. */
static const void *locate(const struct dl_phdr_info *module, uintptr_t address)
{
    if (!sonde_image_extent(module, address, PF_R))
        address += module->dlpi_addr;
    return (const void *)address;
}

static struct tables read_tables(const struct dl_phdr_info *module, const Elf64_Dyn *entry)
{
    struct tables tables = {0};
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = locate(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_STRTAB)
            tables.names = locate(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_RELA)
            tables.data.first = locate(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_RELASZ)
            tables.data.size = entry->d_un.d_val;
        else if (entry->d_tag == DT_JMPREL)
            tables.calls.first = locate(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_PLTRELSZ)
            tables.calls.size = entry->d_un.d_val;
        else if (entry->d_tag == DT_VERSYM)
            tables.versions = locate(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_VERNEED)
            tables.needs = locate(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_VERDEF)
            tables.definitions = locate(module, entry->d_un.d_ptr);
    }
    /* Some linkers count the second table as part of the first. */
    uintptr_t distance = (uintptr_t)tables.calls.first - (uintptr_t)tables.data.first;
    if (tables.calls.size && distance < tables.data.size)
        tables.data.size = distance;
    return tables;
}

static bool describe(const struct dl_phdr_info *module, const struct tables *tables,
                     const Elf64_Rela *relocation, struct sonde_import *import)
{
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    if (type != SONDE_RELOC_JUMP_SLOT && type != SONDE_RELOC_GLOB_DAT)
        return false;
    const Elf64_Sym *symbol = &tables->symbols[ELF64_R_SYM(relocation->r_info)];
    import->name = tables->names + symbol->st_name;
    import->slot = (void **)(module->dlpi_addr + relocation->r_offset);
    import->weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF;
    import->for_plt = type == SONDE_RELOC_JUMP_SLOT;
    import->symbol = symbol;
    return true;
}

void sonde_imports_visit(const struct dl_phdr_info *module,
                         void (*visit)(void *context, const struct dl_phdr_info *module,
                                       const struct sonde_import *import),
                         void *context)
{
    const Elf64_Phdr *dynamic = sonde_image_segment(module, PT_DYNAMIC);
    if (!dynamic)
        return;
    struct tables tables =
        read_tables(module, (const Elf64_Dyn *)(module->dlpi_addr + dynamic->p_vaddr));
    if (!tables.symbols || !tables.names)
        return;
    const struct relocations lists[] = {tables.data, tables.calls};
    for (const struct relocations *list = lists; list < lists + SONDE_COUNT_OF(lists); list++) {
        for (size_t i = 0; list->first && i < list->size / sizeof *list->first; i++) {
            struct sonde_import import;
            if (describe(module, &tables, &list->first[i], &import))
                visit(context, module, &import);
        }
    }
}

/* The entries on versions are lists, linked by offsets that are 0 at the end. */
static const void *follow(const void *entry, size_t offset)
{
    return offset ? (const char *)entry + offset : NULL;
}

const char *sonde_import_version(const struct dl_phdr_info *module,
                                 const struct sonde_import *import)
{
    const Elf64_Phdr *dynamic = sonde_image_segment(module, PT_DYNAMIC);
    struct tables tables =
        read_tables(module, (const Elf64_Dyn *)(module->dlpi_addr + dynamic->p_vaddr));
    unsigned index =
        tables.versions ? tables.versions[import->symbol - tables.symbols] & 0x7fff : 0;
    if (index <= VER_NDX_GLOBAL)
        return NULL;
    for (const Elf64_Verneed *file = tables.needs; file; file = follow(file, file->vn_next)) {
        for (const Elf64_Vernaux *need = follow(file, file->vn_aux); need;
             need = follow(need, need->vna_next)) {
            if ((need->vna_other & 0x7fff) == index)
                return tables.names + need->vna_name;
        }
    }
    for (const Elf64_Verdef *own = tables.definitions; own; own = follow(own, own->vd_next)) {
        const Elf64_Verdaux *name = follow(own, own->vd_aux);
        if (name && own->vd_ndx == index)
            return tables.names + name->vda_name;
    }
    return NULL;
}

/* The loader rounds both ends of the range down, so its last, partial page stays writable. */
static bool is_sealed(const struct dl_phdr_info *module, uintptr_t page, uintptr_t page_size)
{
    const Elf64_Phdr *relro = sonde_image_segment(module, PT_GNU_RELRO);
    if (!relro)
        return false;
    uintptr_t start = module->dlpi_addr + relro->p_vaddr;
    return page >= (start & -page_size) && page < ((start + relro->p_memsz) & -page_size);
}

static bool protect(uintptr_t page, uintptr_t page_size, long protection)
{
    int saved_errno = errno;
    bool done = syscall(SYS_mprotect, page, page_size, protection) == 0;
    errno = saved_errno;
    return done;
}

bool sonde_import_redirect(const struct dl_phdr_info *module, const struct sonde_import *import,
                           void *target)
{
    uintptr_t page_size = getauxval(AT_PAGESZ);
    uintptr_t page = (uintptr_t)import->slot & -page_size;
    bool sealed = is_sealed(module, page, page_size);
    if (!sonde_image_extent(module, (uintptr_t)import->slot, PF_W) ||
        (sealed && !protect(page, page_size, PROT_READ | PROT_WRITE)))
        return false;
    __atomic_store_n(import->slot, target, __ATOMIC_RELEASE);
    if (sealed)
        protect(page, page_size, PROT_READ);
    return true;
}
