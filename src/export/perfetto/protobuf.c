#include "export/perfetto/protobuf.h"

#include "base/alloc.h"
#include "base/printable.h"

#include <stdlib.h>
#include <string.h>

enum wire_type {
    VARINT = 0,
    FIXED64 = 1,
    DELIMITED = 2
};

enum {
    LONGEST_VARINT = 10
};

static void reserve(struct sonde_proto *proto, size_t more)
{
    if (proto->size + more <= proto->capacity)
        return;
    proto->capacity = 2 * (proto->size + more);
    unsigned char *bytes = realloc(proto->bytes, proto->capacity);
    if (!bytes)
        sonde_out_of_memory();
    proto->bytes = bytes;
}

static size_t encode(unsigned char *bytes, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (unsigned char)(value | 0x80);
    bytes[size++] = (unsigned char)value;
    return size;
}

static void put_varint(struct sonde_proto *proto, uint64_t value)
{
    reserve(proto, LONGEST_VARINT);
    proto->size += encode(proto->bytes + proto->size, value);
}

static void put_bytes(struct sonde_proto *proto, const void *bytes, size_t size)
{
    reserve(proto, size);
    memcpy(proto->bytes + proto->size, bytes, size);
    proto->size += size;
}

void sonde_proto_number(struct sonde_proto *proto, unsigned field, uint64_t value)
{
    put_varint(proto, field << 3 | VARINT);
    put_varint(proto, value);
}

/* Both targets are little-endian, as the format is. */
void sonde_proto_fixed(struct sonde_proto *proto, unsigned field, uint64_t value)
{
    put_varint(proto, field << 3 | FIXED64);
    put_bytes(proto, &value, sizeof value);
}

void sonde_proto_real(struct sonde_proto *proto, unsigned field, double value)
{
    put_varint(proto, field << 3 | FIXED64);
    put_bytes(proto, &value, sizeof value);
}

void sonde_proto_text(struct sonde_proto *proto, unsigned field, const char *text)
{
    char *printable = sonde_printable(text);
    size_t start = sonde_proto_open(proto, field);
    put_bytes(proto, printable, strlen(printable));
    sonde_proto_close(proto, start);
    free(printable);
}

/* Leaves one byte for the length, which is nearly always enough. */
size_t sonde_proto_open(struct sonde_proto *proto, unsigned field)
{
    put_varint(proto, field << 3 | DELIMITED);
    put_varint(proto, 0);
    return proto->size;
}

void sonde_proto_close(struct sonde_proto *proto, size_t start)
{
    unsigned char length[LONGEST_VARINT];
    size_t content = proto->size - start;
    size_t extra = encode(length, content) - 1;
    if (extra) {
        reserve(proto, extra);
        memmove(proto->bytes + start + extra, proto->bytes + start, content);
        proto->size += extra;
    }
    memcpy(proto->bytes + start - 1, length, extra + 1);
}
