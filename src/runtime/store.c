#include "runtime/store.h"

#include "base/lock.h"
#include "base/map.h"
#include "runtime/local.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_TEXT = 8192,
    MAX_NOTES = 64
};

static struct sonde_rec_header unread_header;

static struct store {
    struct sonde_lock lock;
    enum sonde_guard holder_guard; /* to restore when the lock is released */
    struct sonde_writer *writer;
    const void *last_author;
    uint32_t last_ids[SONDE_REC_FIRST_TALLY];
    struct sonde_map notes;
} store;

void sonde_store_attach(struct sonde_writer *writer)
{
    store = (struct store){.writer = writer};
}

struct sonde_rec_header *sonde_store_header(void)
{
    return store.writer ? sonde_writer_header(store.writer) : &unread_header;
}

void sonde_store_flag(uint32_t flags)
{
    __atomic_fetch_or(&sonde_store_header()->flags, flags, __ATOMIC_RELEASE);
}

void sonde_store_count_loss(void)
{
    __atomic_fetch_add(&sonde_store_header()->lost, 1, __ATOMIC_RELAXED);
}

static void lock_store(void)
{
    enum sonde_guard guard = sonde_guard_enter();
    sonde_lock(&store.lock);
    store.holder_guard = guard;
}

static void unlock_store(void)
{
    enum sonde_guard guard = store.holder_guard;
    sonde_unlock(&store.lock);
    sonde_guard_set(guard);
}

void *sonde_store_begin(enum sonde_rec_type type, size_t size, uint32_t *id)
{
    if (!store.writer)
        return NULL;
    lock_store();
    /* Entries that different threads update must not share a cache line. */
    bool new_author = store.last_author != &sonde_local;
    void *entry = sonde_writer_add(store.writer, type, size, new_author);
    if (!entry) {
        sonde_store_count_loss();
        unlock_store();
        return NULL;
    }
    store.last_author = &sonde_local;
    if (id)
        *id = ++store.last_ids[type];
    return entry;
}

void sonde_store_commit(void)
{
    sonde_writer_publish(store.writer);
    unlock_store();
}

/* `name` is NULL in an entry that holds one text. */
static void store_text(enum sonde_rec_type type, const char *name, const char *text)
{
    size_t name_size = name ? strlen(name) + 1 : 0;
    size_t length = strnlen(text, MAX_TEXT);
    struct sonde_rec_text *entry =
        sonde_store_begin(type, sizeof *entry + name_size + length + 1, NULL);
    if (!entry)
        return;
    if (name)
        memcpy(entry->text, name, name_size);
    memcpy(entry->text + name_size, text, length);
    sonde_store_commit();
}

void sonde_store_property(const char *name, const char *value)
{
    store_text(SONDE_REC_PROPERTY, name, value);
}

static bool is_new_note(const char *text)
{
    uint64_t hash = sonde_hash_bytes(0, text, strlen(text));
    lock_store();
    bool is_new = store.notes.count < MAX_NOTES && !sonde_map_get(&store.notes, hash, 0) &&
                  sonde_map_put(&store.notes, hash, 0, 1);
    unlock_store();
    return is_new;
}

void sonde_store_note(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (is_new_note(text))
        store_text(SONDE_REC_NOTE, NULL, text);
}

void sonde_store_note_abandonment(void)
{
    if (!store.lock.held) /* or it may have been left held */
        sonde_store_note("A thread left sonde's own code by a jump or an exit, as from a signal "
                         "handler. Any later calls of that thread are not counted.");
}
