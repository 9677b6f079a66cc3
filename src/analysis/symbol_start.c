#include "analysis/symbol_start.h"

#include <dwarf.h>
#include <gelf.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* .eh_frame_hdr as every linker writes it. Its numbers are offsets from its own start. */
struct index {
    uint8_t version, frame_encoding, count_encoding, table_encoding;
    int32_t frame;
    uint32_t count;
};

struct index_entry {
    int32_t start, description;
};

/* The start of a description whose addresses have four bytes, as GCC and Clang write it. */
struct description {
    uint32_t length, common;
    int32_t start; /* from this field */
    uint32_t size;
};

struct image {
    const char *bytes;
    size_t size;
};

static bool read_at(const struct image *image, uint64_t offset, void *into, size_t size)
{
    if (offset > image->size || size > image->size - offset)
        return false;
    memcpy(into, image->bytes + offset, size);
    return true;
}

static bool find_index(Elf *elf, GElf_Phdr *segment)
{
    for (int i = 0; gelf_getphdr(elf, i, segment); i++) {
        if (segment->p_type == PT_GNU_EH_FRAME)
            return true;
    }
    return false;
}

/* The last entry that starts at or before `target`. */
static bool search(const struct image *image, uint64_t offset, int64_t target,
                   struct index_entry *found)
{
    struct index index;
    if (!read_at(image, offset, &index, sizeof index) || index.version != 1 ||
        (index.frame_encoding & 7) != DW_EH_PE_udata4 || index.count_encoding != DW_EH_PE_udata4 ||
        index.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return false;
    uint64_t low = 0;
    for (uint64_t high = index.count; low < high;) {
        uint64_t middle = (low + high) / 2;
        struct index_entry entry;
        if (!read_at(image, offset + sizeof index + middle * sizeof entry, &entry, sizeof entry))
            return false;
        if (entry.start > target) {
            high = middle;
        } else {
            *found = entry;
            low = middle + 1;
        }
    }
    return low > 0;
}

uint64_t sonde_symbol_start(Elf *elf, uint64_t address)
{
    struct image image = {0};
    GElf_Phdr segment;
    if (!elf || !find_index(elf, &segment) || !(image.bytes = elf_rawfile(elf, &image.size)))
        return address;
    int64_t target = (int64_t)(address - segment.p_vaddr);
    struct index_entry entry = {0};
    struct description description;
    if (!search(&image, segment.p_offset, target, &entry) ||
        !read_at(&image, segment.p_offset + (uint64_t)(int64_t)entry.description, &description,
                 sizeof description))
        return address;
    /* The two agree on the start only if the description has the expected form. */
    int64_t start = (int64_t)entry.description + (int64_t)offsetof(struct description, start) +
                    description.start;
    uint64_t into = (uint64_t)target - (uint64_t)start;
    return start == entry.start && into < description.size ? address - into : address;
}
