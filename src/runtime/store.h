/* The process's record, as the runtime and the adapters see it: safe to use from any thread, and
 * harmless while nothing is being recorded. */
#ifndef SONDE_RUNTIME_STORE_H
#define SONDE_RUNTIME_STORE_H

#include "base/compiler.h"
#include "record/writer.h"

/* Never NULL: without a record it is a header that nobody reads. */
SONDE_EXPORT struct sonde_rec_header *sonde_store_header(void);

/* Sets flags of enum sonde_process_flag. */
SONDE_EXPORT void sonde_store_flag(uint32_t flags);

/* Counts one call or entry that could not be recorded. */
SONDE_EXPORT void sonde_store_count_loss(void);

/* Brackets the making of one entry; see sonde_writer_add. sonde_store_begin takes the record's lock
 * and sonde_store_commit releases it. A NULL result, which is counted as a loss, needs no commit.
 * `id`, if given, receives the next id of that type. Async-signal-safe, unless the interrupted code
 * is itself inside the runtime. */
SONDE_EXPORT void *sonde_store_begin(enum sonde_rec_type type, size_t size, uint32_t *id);
SONDE_EXPORT void sonde_store_commit(void);

SONDE_EXPORT void sonde_store_property(const char *name, const char *value);

/* Leaves a warning for the reports. The same text is stored once. */
SONDE_EXPORT void sonde_store_note(const char *format, ...) SONDE_PRINTF(1, 2);

/* For a thread or process that ends with the guard busy: warns that its last calls went unseen. */
void sonde_store_note_abandonment(void);

/* For runtime.c: attaches the record, or with NULL detaches it. No other thread may be using it. */
void sonde_store_attach(struct sonde_writer *writer);

#endif
