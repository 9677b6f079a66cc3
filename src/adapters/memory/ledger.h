/* Keeps the live blocks and the process's peak, and books both into tallies. The guard is busy. */
#ifndef SONDE_ADAPTERS_MEMORY_LEDGER_H
#define SONDE_ADAPTERS_MEMORY_LEDGER_H

#include "adapters/memory/blocks.h"
#include "record/format_memory.h"
#include "runtime/thread.h"

/* Never NULL. What it points to is false in the child of a fork from the first instant, since fork
 * handlers that run before sonde's may call free. Nothing below may be used unless it is true. */
extern const bool *sonde_ledger_is_open;

bool sonde_ledger_open(void);
void sonde_ledger_forget(void);

/* After a reset: the next allocation makes a peak. */
void sonde_ledger_restart(void);

void sonde_ledger_add(struct sonde_thread *thread, uint32_t node, enum sonde_heap heap,
                      uintptr_t name, uint64_t size);

/* Freeing has two steps, since a block must be out of the table before its address can be given
 * out again, while only the end of realloc tells whether it was freed. The block's key stays 0 if
 * it is not known. */
void sonde_ledger_take(enum sonde_heap heap, uintptr_t name, struct sonde_block *block);
void sonde_ledger_put_back(struct sonde_block block);

/* With a NULL `thread`, the next thread that allocates or settles books the free. */
void sonde_ledger_release(struct sonde_thread *thread, enum sonde_heap heap,
                          const struct sonde_block *block);
void sonde_ledger_settle(struct sonde_thread *thread);

/* Both steps at once, for a thread that has state. */
void sonde_ledger_free(struct sonde_thread *thread, enum sonde_heap heap, uintptr_t name);

#endif
