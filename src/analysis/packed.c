#include "analysis/packed.h"

#include "base/hash.h"
#include "record/codec.h"

#include <stdlib.h>

enum {
    LANES = 4
};

void *sonde_packed_read(const struct sonde_packed *packed, int fd)
{
    void *stored = fd < 0 ? NULL : malloc(packed->section.stored_size);
    if (stored && sonde_file_read(fd, stored, packed->section.stored_size, packed->offset))
        return stored;
    free(stored);
    return NULL;
}

struct sonde_rec_header *sonde_packed_open(const struct sonde_packed *packed, void *stored)
{
    const struct sonde_section *section = &packed->section;
    if (section->codec == SONDE_CODEC_RAW && section->size == section->stored_size)
        return stored;
    void *record = stored && section->codec == SONDE_CODEC_ZSTD ? malloc(section->size) : NULL;
    if (record && !sonde_decompress(record, section->size, stored, section->stored_size)) {
        free(record);
        record = NULL;
    }
    free(stored);
    return record;
}

static uint64_t mix(uint64_t digest, uint64_t word)
{
    return sonde_hash_spread(digest ^ (digest >> 32)) + word;
}

/* The lanes let the multiplications overlap. */
uint64_t sonde_record_digest(const struct sonde_rec_header *record, size_t size)
{
    const uint64_t *word = (const void *)record;
    const uint64_t *end = word + size / sizeof *word;
    uint64_t lanes[LANES] = {0};
    for (; end - word >= LANES; word += LANES) {
        lanes[0] = mix(lanes[0], word[0]);
        lanes[1] = mix(lanes[1], word[1]);
        lanes[2] = mix(lanes[2], word[2]);
        lanes[3] = mix(lanes[3], word[3]);
    }
    uint64_t digest = mix(mix(mix(lanes[0], lanes[1]), lanes[2]), lanes[3]);
    while (word < end)
        digest = mix(digest, *word++);
    return digest;
}
