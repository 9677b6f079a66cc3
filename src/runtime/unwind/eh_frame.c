#include "runtime/unwind/eh_frame.h"

#include "runtime/unwind/image.h"

/* A pointer's encoding is a format, what it is relative to, and whether it is indirect. */
enum {
    PE_WORD = 0x00,
    PE_ULEB = 0x01,
    PE_UDATA2 = 0x02,
    PE_UDATA4 = 0x03,
    PE_UDATA8 = 0x04,
    PE_SIGNED_WORD = 0x08,
    PE_SLEB = 0x09,
    PE_SDATA2 = 0x0a,
    PE_SDATA4 = 0x0b,
    PE_SDATA8 = 0x0c,
    PE_FORMAT = 0x0f,
    PE_PCREL = 0x10,
    PE_DATAREL = 0x30,
    PE_ALIGNED = 0x50,
    PE_BASE = 0x70,
    PE_INDIRECT = 0x80,
    PE_OMIT = 0xff,
};

static struct sonde_cursor cursor_at(const struct dl_phdr_info *image, uintptr_t address)
{
    return (struct sonde_cursor){address, sonde_image_extent(image, address, PF_R), false};
}

static uint64_t read_number(struct sonde_cursor *cursor, uint8_t encoding)
{
    if ((encoding & PE_BASE) == PE_ALIGNED)
        sonde_cursor_take(cursor, -cursor->at % sizeof(uintptr_t));
    switch (encoding & PE_FORMAT) {
    case PE_WORD:
    case PE_SIGNED_WORD:
    case PE_UDATA8:
    case PE_SDATA8:
        return sonde_cursor_unsigned(cursor, 8);
    case PE_ULEB:
        return sonde_cursor_uleb(cursor);
    case PE_SLEB:
        return sonde_cursor_sleb(cursor);
    case PE_UDATA2:
        return sonde_cursor_unsigned(cursor, 2);
    case PE_SDATA2:
        return sonde_cursor_signed(cursor, 2);
    case PE_UDATA4:
        return sonde_cursor_unsigned(cursor, 4);
    case PE_SDATA4:
        return sonde_cursor_signed(cursor, 4);
    default:
        sonde_cursor_fail(cursor);
        return 0;
    }
}

/* Only .eh_frame_hdr has a base for data. On both architectures all other bases are 0. */
static uintptr_t read_pointer(const struct dl_phdr_info *image, struct sonde_cursor *cursor,
                              uint8_t encoding, uintptr_t data_base)
{
    uintptr_t pointer = 0;
    if ((encoding & PE_BASE) == PE_PCREL)
        pointer = cursor->at;
    else if ((encoding & PE_BASE) == PE_DATAREL)
        pointer = data_base;
    pointer += read_number(cursor, encoding);
    if (!(encoding & PE_INDIRECT))
        return pointer;
    struct sonde_cursor target = cursor_at(image, pointer);
    pointer = sonde_cursor_unsigned(&target, sizeof pointer);
    if (target.failed)
        sonde_cursor_fail(cursor);
    return pointer;
}

uintptr_t sonde_fde_address(const struct sonde_fde *fde, struct sonde_cursor *cursor)
{
    return read_pointer(fde->image, cursor, fde->encoding, 0);
}

static struct sonde_cursor take_entry(struct sonde_cursor *section)
{
    uint64_t size = sonde_cursor_unsigned(section, 4);
    if (size == UINT32_MAX)
        size = sonde_cursor_unsigned(section, 8);
    return sonde_cursor_take(section, size);
}

static bool read_augmentation(struct sonde_cursor letters, struct sonde_cursor data,
                              struct sonde_fde *fde)
{
    for (;;) {
        switch (sonde_cursor_byte(&letters)) {
        case 'R':
            fde->encoding = sonde_cursor_byte(&data);
            break;
        case 'S':
            fde->signal_frame = true;
            break;
        case 'P': /* the personality routine */
            read_number(&data, sonde_cursor_byte(&data));
            break;
        case 'L': /* how exception tables are encoded */
            sonde_cursor_byte(&data);
            break;
        case 'B': /* the key that signs return addresses */
        case 'G': /* the stack is tagged */
            break;
        default: /* the end, or a letter whose data has an unknown size */
            return !data.failed;
        }
    }
}

static bool read_common_entry(uintptr_t address, struct sonde_fde *fde)
{
    struct sonde_cursor section = cursor_at(fde->image, address);
    struct sonde_cursor entry = take_entry(&section);
    uint64_t id = sonde_cursor_unsigned(&entry, 4);
    uint8_t version = sonde_cursor_byte(&entry);
    if (id != 0 || (version != 1 && version != 3 && version != 4))
        return false;
    struct sonde_cursor letters = entry;
    while (sonde_cursor_byte(&entry))
        continue;
    if (version == 4)
        sonde_cursor_take(&entry, 2); /* the sizes of an address and of a segment selector */
    fde->code_factor = sonde_cursor_uleb(&entry);
    fde->data_factor = sonde_cursor_sleb(&entry);
    fde->return_column = version == 1 ? sonde_cursor_byte(&entry) : sonde_cursor_uleb(&entry);
    uint8_t first = sonde_cursor_byte(&letters);
    fde->augmented = first == 'z';
    if (first && !(fde->augmented && read_augmentation(letters, sonde_cursor_block(&entry), fde)))
        return false;
    fde->common_program = entry;
    return !entry.failed;
}

/* Whether `entry` is a well-formed description of the code at `pc`. */
static bool read_entry(const struct dl_phdr_info *image, struct sonde_cursor entry, uintptr_t pc,
                       struct sonde_fde *fde)
{
    *fde = (struct sonde_fde){.image = image};
    uintptr_t here = entry.at;
    uint64_t distance = sonde_cursor_unsigned(&entry, 4);
    if (!distance || !read_common_entry(here - distance, fde))
        return false;
    fde->start = sonde_fde_address(fde, &entry);
    fde->size = read_number(&entry, fde->encoding & PE_FORMAT);
    if (fde->augmented)
        sonde_cursor_block(&entry);
    fde->program = entry;
    return !entry.failed && pc - fde->start < fde->size;
}

/* For a module whose linker could not make a sorted table. */
static bool scan_section(const struct dl_phdr_info *image, uintptr_t start, uintptr_t pc,
                         struct sonde_fde *fde)
{
    struct sonde_cursor section = cursor_at(image, start);
    for (struct sonde_cursor entry; (entry = take_entry(&section)).left;) {
        if (read_entry(image, entry, pc, fde))
            return true;
    }
    return false;
}

/* Each row has two offsets from `base`: that of a function, and that of its entry. */
static uintptr_t table_cell(struct sonde_cursor table, uintptr_t base, size_t row, size_t column)
{
    sonde_cursor_take(&table, (2 * row + column) * sizeof(int32_t));
    return base + sonde_cursor_signed(&table, sizeof(int32_t));
}

static uintptr_t search_table(struct sonde_cursor table, uintptr_t base, size_t rows, uintptr_t pc)
{
    size_t low = 0, high = rows;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (table_cell(table, base, middle, 0) <= pc)
            low = middle;
        else
            high = middle;
    }
    return table_cell(table, base, low, 1);
}

bool sonde_fde_find(const struct dl_phdr_info *image, uintptr_t pc, struct sonde_fde *fde)
{
    const Elf64_Phdr *segment = sonde_image_segment(image, PT_GNU_EH_FRAME);
    if (!segment)
        return false;
    uintptr_t base = image->dlpi_addr + segment->p_vaddr;
    struct sonde_cursor header = cursor_at(image, base);
    uint8_t version = sonde_cursor_byte(&header);
    uint8_t section_encoding = sonde_cursor_byte(&header);
    uint8_t count_encoding = sonde_cursor_byte(&header);
    uint8_t table_encoding = sonde_cursor_byte(&header);
    uintptr_t start = read_pointer(image, &header, section_encoding, base);
    if (version != 1 || header.failed)
        return false;
    if (count_encoding == PE_OMIT || table_encoding != (PE_DATAREL | PE_SDATA4))
        return scan_section(image, start, pc, fde);

    uint64_t rows = read_number(&header, count_encoding);
    if (!rows || rows > header.left / (2 * sizeof(int32_t)))
        return false;
    struct sonde_cursor section = cursor_at(image, search_table(header, base, rows, pc));
    return read_entry(image, take_entry(&section), pc, fde);
}
