#include "runtime/unwind/image.h"

#include "runtime/unwind/memory.h"

#include <string.h>
#include <sys/auxv.h>

const Elf64_Phdr *sonde_image_segment(const struct dl_phdr_info *image, uint32_t type)
{
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        if (image->dlpi_phdr[i].p_type == type)
            return &image->dlpi_phdr[i];
    }
    return NULL;
}

size_t sonde_image_extent(const struct dl_phdr_info *image, uintptr_t address, uint32_t flag)
{
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &image->dlpi_phdr[i];
        uintptr_t offset = address - image->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & flag) && offset < segment->p_memsz)
            return segment->p_memsz - offset;
    }
    return 0;
}

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & -alignment;
}

static size_t find_build_id(const uint8_t *notes, size_t size, size_t alignment, const uint8_t **id)
{
    Elf64_Nhdr note;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        size_t name = at + sizeof note;
        size_t content = round_up(name + note.n_namesz, alignment);
        if (content + note.n_descsz > size)
            break;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            *id = notes + content;
            return note.n_descsz;
        }
        at = round_up(content + note.n_descsz, alignment);
    }
    return 0;
}

size_t sonde_image_build_id(const struct dl_phdr_info *image, const uint8_t **id)
{
    size_t size = 0;
    *id = NULL;
    for (size_t i = 0; i < image->dlpi_phnum && !size; i++) {
        const Elf64_Phdr *segment = &image->dlpi_phdr[i];
        uintptr_t notes = image->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE &&
            sonde_image_extent(image, notes, PF_R) >= segment->p_memsz)
            size = find_build_id((const uint8_t *)notes, segment->p_memsz,
                                 segment->p_align == 8 ? 8 : 4, id);
    }
    return size;
}

bool sonde_image_is_executable(const struct dl_phdr_info *image)
{
    return (uintptr_t)image->dlpi_phdr == getauxval(AT_PHDR);
}

static bool try_segments(const struct link_map *map, uintptr_t segments, size_t count,
                         struct dl_phdr_info *image)
{
    if (!sonde_memory_probe(segments, count * sizeof(Elf64_Phdr)))
        return false;
    *image = (struct dl_phdr_info){.dlpi_addr = map->l_addr,
                                   .dlpi_name = map->l_name,
                                   .dlpi_phdr = (const Elf64_Phdr *)segments,
                                   .dlpi_phnum = (Elf64_Half)count};
    const Elf64_Phdr *dynamic = sonde_image_segment(image, PT_DYNAMIC);
    return dynamic && map->l_addr + dynamic->p_vaddr == (uintptr_t)map->l_ld;
}

static bool try_header(const struct link_map *map, uintptr_t address, struct dl_phdr_info *image)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)address;
    return header && sonde_memory_probe(address, sizeof *header) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           try_segments(map, address + header->e_phoff, header->e_phnum, image);
}

/* The kernel may leave gaps in the executable and the loader, and then `start` is that of a later
 * segment, where there is no header. */
bool sonde_image_from_link_map(const struct link_map *map, uintptr_t start,
                               struct dl_phdr_info *image)
{
    /* By chance, a library's dynamic section may lie at the same offset as the executable's. */
    bool is_executable = !map->l_name || !map->l_name[0];
    return (is_executable && try_segments(map, getauxval(AT_PHDR), getauxval(AT_PHNUM), image)) ||
           try_header(map, start, image) || try_header(map, map->l_addr, image);
}
