#include "analysis/symbol_store.h"

#include "analysis/store.h"
#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    STORE_VERSION = 1
};

static const char magic[8] = {'S', 'O', 'N', 'D', 'E', 'S', 'Y', 'M'};

struct stored_header {
    char magic[8];
    uint32_t version;
    uint32_t checksum; /* of all that follows it */
};

struct stored_entry {
    uint64_t address;
    uint32_t binary;
    uint32_t count;
};

struct stored_location {
    uint32_t function, linkage_name, file;
    uint32_t line;
    uint32_t named;
};

static void *allocate(struct sonde_symbol_store *store, size_t size)
{
    void *memory = sonde_arena_alloc(&store->arena, size);
    if (!memory)
        sonde_out_of_memory();
    return memory;
}

uint32_t sonde_symbol_store_intern(struct sonde_symbol_store *store, const char *text)
{
    if (!text)
        return 0;
    size_t size = strlen(text) + 1;
    uint64_t hash = sonde_hash_bytes(0, text, size);
    uint64_t collisions = 0;
    for (uint64_t known; (known = sonde_map_get(&store->text_numbers, hash, collisions));
         collisions++)
        if (strcmp(store->texts[known - 1], text) == 0)
            return (uint32_t)known;
    store->texts = sonde_grow(store->texts, store->text_count, sizeof *store->texts);
    store->texts[store->text_count++] = memcpy(allocate(store, size), text, size);
    sonde_map_set(&store->text_numbers, hash, collisions, store->text_count);
    return (uint32_t)store->text_count;
}

static const char *text_of(const struct sonde_symbol_store *store, uint32_t number)
{
    return number ? store->texts[number - 1] : NULL;
}

static const char *own_text(struct sonde_symbol_store *store, const char *text)
{
    return text_of(store, sonde_symbol_store_intern(store, text));
}

struct sonde_symbol_entry *sonde_symbol_store_get(struct sonde_symbol_store *store, uint32_t binary,
                                                  uint64_t address)
{
    uint64_t number = sonde_map_get(&store->entry_numbers, binary, address);
    return number ? &store->entries[number - 1] : NULL;
}

/* Returns the entry with room for its locations. */
static struct sonde_symbol_entry *place_entry(struct sonde_symbol_store *store,
                                              struct sonde_symbol_entry entry)
{
    struct sonde_symbol_entry *place = sonde_symbol_store_get(store, entry.binary, entry.address);
    if (!place) {
        store->entries = sonde_grow(store->entries, store->entry_count, sizeof *store->entries);
        place = &store->entries[store->entry_count++];
        sonde_map_set(&store->entry_numbers, entry.binary, entry.address, store->entry_count);
    }
    *place = entry;
    place->locations = allocate(store, entry.count * sizeof *entry.locations);
    return place;
}

struct sonde_symbol_entry *sonde_symbol_store_put(struct sonde_symbol_store *store,
                                                  const struct sonde_symbol_entry *entry)
{
    struct sonde_symbol_entry *place = place_entry(store, *entry);
    for (size_t i = 0; i < entry->count; i++) {
        struct sonde_location location = entry->locations[i];
        location.function = own_text(store, location.function);
        location.linkage_name = own_text(store, location.linkage_name);
        location.file = own_text(store, location.file);
        place->locations[i] = location;
    }
    return place;
}

static uint32_t checksum_of(const char *bytes, size_t size)
{
    size_t skipped = sizeof(struct stored_header);
    return (uint32_t)crc32_z(0, (const Bytef *)bytes + skipped, size - skipped);
}

static void encode_entry(struct sonde_symbol_store *store, const struct sonde_symbol_entry *entry,
                         FILE *out)
{
    struct stored_entry head = {entry->address, entry->binary, (uint32_t)entry->count};
    fwrite(&head, sizeof head, 1, out);
    for (size_t i = 0; i < entry->count; i++) {
        const struct sonde_location *location = &entry->locations[i];
        struct stored_location stored = {sonde_symbol_store_intern(store, location->function),
                                         sonde_symbol_store_intern(store, location->linkage_name),
                                         sonde_symbol_store_intern(store, location->file),
                                         location->line, location->named};
        fwrite(&stored, sizeof stored, 1, out);
    }
}

char *sonde_symbol_store_encode(struct sonde_symbol_store *store, size_t *size)
{
    char *bytes = NULL;
    FILE *out = open_memstream(&bytes, size);
    if (!out)
        sonde_out_of_memory();
    struct stored_header header = {.version = STORE_VERSION};
    fwrite(&header, sizeof header, 1, out);
    uint32_t text_count = (uint32_t)store->text_count;
    fwrite(&text_count, sizeof text_count, 1, out);
    for (size_t i = 0; i < store->text_count; i++)
        fwrite(store->texts[i], strlen(store->texts[i]) + 1, 1, out);
    for (size_t i = 0; i < store->entry_count; i++)
        if (store->entries[i].source != SONDE_SYMBOL_UNKNOWN)
            encode_entry(store, &store->entries[i], out);
    if (ferror(out) || fclose(out) != 0)
        sonde_out_of_memory();
    memcpy(header.magic, magic, sizeof magic);
    header.checksum = checksum_of(bytes, *size);
    return memcpy(bytes, &header, sizeof header);
}

struct input {
    const char *next;
    size_t left;
};

static bool take(struct input *input, void *target, size_t size)
{
    if (size > input->left)
        return false;
    memcpy(target, input->next, size);
    input->next += size;
    input->left -= size;
    return true;
}

static bool decode_texts(struct sonde_symbol_store *store, struct input *input)
{
    uint32_t count;
    if (!take(input, &count, sizeof count))
        return false;
    for (size_t number = 1; number <= count; number++) {
        size_t size = strnlen(input->next, input->left) + 1;
        if (size > input->left || sonde_symbol_store_intern(store, input->next) != number)
            return false;
        input->next += size;
        input->left -= size;
    }
    return true;
}

static bool decode_entry(struct sonde_symbol_store *store, struct input *input)
{
    struct stored_entry head;
    if (!take(input, &head, sizeof head) || !head.binary || head.binary > store->text_count ||
        !head.count || head.count > input->left / sizeof(struct stored_location))
        return false;
    struct sonde_symbol_entry *entry =
        place_entry(store, (struct sonde_symbol_entry){head.address, head.binary,
                                                       SONDE_SYMBOL_LOADED, head.count, NULL});
    for (size_t i = 0; i < head.count; i++) {
        struct stored_location stored;
        if (!take(input, &stored, sizeof stored) || !stored.function ||
            stored.function > store->text_count || stored.linkage_name > store->text_count ||
            stored.file > store->text_count)
            return false;
        entry->locations[i] = (struct sonde_location){
            text_of(store, stored.function), text_of(store, stored.linkage_name),
            text_of(store, stored.file), stored.line, stored.named != 0};
    }
    return true;
}

bool sonde_symbol_store_decode(struct sonde_symbol_store *store, const char *bytes, size_t size,
                               struct sonde_error *error)
{
    struct input input = {bytes, size};
    struct stored_header header;
    if (!take(&input, &header, sizeof header) || memcmp(header.magic, magic, sizeof magic) != 0)
        return sonde_fail(error, "is not a store of names");
    if (header.version != STORE_VERSION)
        return sonde_fail(error, "has version %u, but this sonde reads version %d", header.version,
                          STORE_VERSION);
    bool whole = header.checksum == checksum_of(bytes, size) && decode_texts(store, &input);
    while (whole && input.left)
        whole = decode_entry(store, &input);
    if (whole)
        return true;
    sonde_symbol_store_free(store);
    return sonde_fail(error, "is damaged");
}

void sonde_symbol_store_free(struct sonde_symbol_store *store)
{
    free(store->texts);
    free(store->entries);
    sonde_map_free(&store->text_numbers);
    sonde_map_free(&store->entry_numbers);
    sonde_arena_free(&store->arena);
    *store = (struct sonde_symbol_store){0};
}
