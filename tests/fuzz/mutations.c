/* Changes to inputs that have lengths and ids, where nearly every change of libFuzzer's own would
 * be refused at once. */
#include "base/hash.h"
#include "sketch.h"
#include "targets.h"

#include <string.h>

static uint64_t draw(uint64_t *noise, uint64_t bound)
{
    *noise = sonde_hash_add(*noise, 0);
    return *noise % bound;
}

static uint64_t other_number(uint64_t number, size_t width, uint64_t *noise)
{
    uint64_t largest = UINT64_MAX >> (64 - 8 * width);
    uint64_t choices[] = {0,
                          draw(noise, 4),
                          draw(noise, 40),
                          number + 1,
                          number - 1,
                          number + (UINT64_C(1) << draw(noise, 8 * width)),
                          number - (UINT64_C(1) << draw(noise, 8 * width)),
                          largest - draw(noise, 3),
                          largest / 2 + draw(noise, 2)};
    return choices[draw(noise, SONDE_COUNT_OF(choices))];
}

void sonde_fuzz_change_field(uint8_t *data, size_t size, uint64_t noise)
{
    static const size_t widths[] = {1, 2, 4, 4, 4, 8, 8, 8};
    size_t width = widths[draw(&noise, SONDE_COUNT_OF(widths))];
    if (size < width)
        return;
    uint8_t *field = data + draw(&noise, size / width) * width;
    uint64_t number = 0;
    memcpy(&number, field, width);
    number = other_number(number, width, &noise);
    memcpy(field, &number, width);
}

static uint64_t kind_of(const struct sonde_piece *piece)
{
    bool is_event = piece->entry.type == SONDE_PIECE_EVENT && piece->entry.words > 1;
    return piece->entry.type + (is_event ? *(const uint8_t *)(piece + 1) << 16 : 0);
}

/* All kinds are equally likely, however rare. `kinds` chooses the kind, and `noise` among those. */
static struct sonde_piece *pick(uint8_t *sketch, size_t size, uint64_t kinds, uint64_t *noise)
{
    struct sonde_piece *picked = NULL;
    uint64_t best = 0;
    uint64_t equals = 0;
    for (struct sonde_piece *piece = NULL; (piece = sonde_sketch_next(sketch, size, piece));) {
        uint64_t score = sonde_hash_add(kinds, kind_of(piece));
        if (score > best) {
            best = score;
            equals = 0;
        }
        if (score == best && draw(noise, ++equals) == 0)
            picked = piece;
    }
    return picked;
}

static size_t cut(uint8_t *sketch, size_t size, void *place, size_t length)
{
    size_t at = (size_t)((uint8_t *)place - sketch);
    memmove(place, sketch + at + length, size - at - length);
    return size - length;
}

static size_t insert_copy(uint8_t *sketch, size_t size, struct sonde_piece *before,
                          const struct sonde_piece *piece)
{
    size_t length = sonde_entry_size(&piece->entry);
    memmove((uint8_t *)before + length, before, size - (size_t)((uint8_t *)before - sketch));
    memmove(before, (const uint8_t *)piece + (piece >= before ? length : 0), length);
    return size + length;
}

static size_t shorten(uint8_t *sketch, size_t size, struct sonde_piece *piece, uint64_t *noise)
{
    size_t length = sonde_entry_size(&piece->entry);
    piece->entry.words = (uint16_t)(1 + draw(noise, piece->entry.words));
    size_t left = sonde_entry_size(&piece->entry);
    return cut(sketch, size, (uint8_t *)piece + left, length - left);
}

/* ASan sees a read past an entry only if that is the last of its record. */
static size_t end_record_at(uint8_t *sketch, size_t size, const struct sonde_piece *last)
{
    struct sonde_piece *first = sonde_sketch_next(sketch, size, last);
    size_t length = 0;
    for (struct sonde_piece *piece = first; piece && piece->entry.type != SONDE_PIECE_HEADER;
         piece = sonde_sketch_next(sketch, size, piece))
        length += sonde_entry_size(&piece->entry);
    return first ? cut(sketch, size, first, length) : size;
}

static void copy_field(struct sonde_piece *piece, const struct sonde_piece *other, uint64_t *noise)
{
    size_t words =
        piece->entry.words < other->entry.words ? piece->entry.words : other->entry.words;
    size_t at = 1 + draw(noise, 2 * words - 1);
    ((uint32_t *)piece)[at] = ((const uint32_t *)other)[at];
}

/* Its type and length stay. */
static void change_content(struct sonde_piece *piece, uint64_t noise)
{
    struct sonde_rec_entry entry = piece->entry;
    sonde_fuzz_change_field((uint8_t *)piece, sonde_entry_size(&entry), noise);
    piece->entry = entry;
}

size_t sonde_sketch_mutate(uint8_t *sketch, size_t size, size_t capacity, uint64_t noise)
{
    uint64_t kinds = draw(&noise, UINT64_MAX);
    struct sonde_piece *piece = pick(sketch, size, kinds, &noise);
    if (!piece)
        return size;
    size_t length = sonde_entry_size(&piece->entry);
    uint64_t choices = draw(&noise, UINT64_MAX);
    switch (draw(&noise, 24)) {
    case 0:
    case 1:
    case 2:
        memcpy(sketch, &choices, sizeof(struct sonde_sketch));
        return size;
    case 3:
        return cut(sketch, size, piece, length);
    case 4:
        return size + length > capacity
                   ? size
                   : insert_copy(sketch, size, pick(sketch, size, choices, &noise), piece);
    case 5:
        size = shorten(sketch, size, piece, &noise);
        return choices % 2 ? end_record_at(sketch, size, piece) : size;
    case 6:
        piece->entry.type = (uint8_t)choices;
        return size;
    case 7:
    case 8:
        copy_field(piece, pick(sketch, size, kinds, &noise), &noise);
        return size;
    default:
        change_content(piece, noise);
        return size;
    }
}
