/* Reads DWARF's numbers from bytes that may be damaged. A read past the end gives 0 and marks the
 * cursor as failed for good, so that a parser needs to check only once. */
#ifndef SONDE_RUNTIME_UNWIND_CURSOR_H
#define SONDE_RUNTIME_UNWIND_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sonde_cursor {
    uintptr_t at;
    size_t left;
    bool failed;
};

static inline void sonde_cursor_fail(struct sonde_cursor *cursor)
{
    cursor->left = 0;
    cursor->failed = true;
}

/* Skips `size` bytes, and returns a cursor over them. */
static inline struct sonde_cursor sonde_cursor_take(struct sonde_cursor *cursor, uint64_t size)
{
    if (size > cursor->left) {
        sonde_cursor_fail(cursor);
        return *cursor;
    }
    struct sonde_cursor part = {cursor->at, size, cursor->failed};
    cursor->at += size;
    cursor->left -= size;
    return part;
}

/* `size` is 1 to 8 bytes. Damage may point a cursor at the padding that a sanitizer watches. */
__attribute__((no_sanitize_address)) static inline uint64_t
sonde_cursor_unsigned(struct sonde_cursor *cursor, size_t size)
{
    struct sonde_cursor bytes = sonde_cursor_take(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.left; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no bytes lie at address 0 */
        value |= (uint64_t)((const uint8_t *)bytes.at)[i] << (8 * i);
    return value;
}

static inline uint8_t sonde_cursor_byte(struct sonde_cursor *cursor)
{
    return (uint8_t)sonde_cursor_unsigned(cursor, 1);
}

/* Signed numbers are returned in two's complement, where arithmetic on them cannot overflow. */
static inline uint64_t sonde_cursor_signed(struct sonde_cursor *cursor, size_t size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (sonde_cursor_unsigned(cursor, size) ^ sign) - sign;
}

static inline uint64_t sonde_cursor_leb(struct sonde_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = sonde_cursor_byte(cursor);
        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && (byte & 0x40) ? value | ~UINT64_C(0x7f) << shift : value;
    }
    sonde_cursor_fail(cursor);
    return 0;
}

static inline uint64_t sonde_cursor_uleb(struct sonde_cursor *cursor)
{
    return sonde_cursor_leb(cursor, false);
}

static inline uint64_t sonde_cursor_sleb(struct sonde_cursor *cursor)
{
    return sonde_cursor_leb(cursor, true);
}

/* Takes as many bytes as the number before them says. */
static inline struct sonde_cursor sonde_cursor_block(struct sonde_cursor *cursor)
{
    return sonde_cursor_take(cursor, sonde_cursor_uleb(cursor));
}

#endif
