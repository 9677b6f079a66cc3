#include "adapters/memory/ledger.h"

#include "base/pages.h"
#include "runtime/store.h"
#include "runtime/tally.h"
#include "runtime/trace.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SHARD_BITS = 7,
    NEIGHBOUR_BITS = 16, /* neighbours share a shard, since one thread tends to own them all */
    HEAP_SHIFT = 60,
};

/* Changed as one, which puts all allocations and frees in one order and makes the peak exact. */
union level {
    struct {
        uint64_t below_peak; /* bytes */
        uint64_t peak;       /* its number */
    };
    unsigned __int128 both;
};

/* A free that no thread has booked yet. */
struct stray {
    struct stray *next;
    struct sonde_block block;
    enum sonde_heap heap;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps cache lines apart */
static struct ledger {
    bool is_open;
    _Atomic(struct stray *) strays;
    struct sonde_lock stray_lock;
    struct sonde_arena stray_arena;
    _Alignas(64) union level level; /* alone in its cache line */
    struct sonde_blocks shards[1 << SHARD_BITS];
} * ledger;

static const bool closed = false;
const bool *sonde_ledger_is_open = &closed;

bool sonde_ledger_open(void)
{
    ledger = sonde_pages_alloc(sizeof *ledger);
    if (!ledger)
        return false;
    syscall(SYS_madvise, ledger, sizeof *ledger, (long)MADV_WIPEONFORK);
    ledger->is_open = true;
    sonde_ledger_is_open = &ledger->is_open;
    return true;
}

void sonde_ledger_forget(void)
{
    sonde_ledger_is_open = &closed;
}

SONDE_HOT union level read_level(void)
{
    return (union level){{__atomic_load_n(&ledger->level.below_peak, __ATOMIC_RELAXED),
                          __atomic_load_n(&ledger->level.peak, __ATOMIC_RELAXED)}};
}

SONDE_HOT bool change_level(union level from, uint64_t below_peak, uint64_t peak)
{
    if (sonde_is_only_thread()) {
        ledger->level.below_peak = below_peak;
        ledger->level.peak = peak;
        return true;
    }
    return __sync_bool_compare_and_swap(&ledger->level.both, from.both,
                                        ((union level){{below_peak, peak}}).both);
}

void sonde_ledger_restart(void)
{
    union level level;
    do
        level = read_level();
    while (!change_level(level, 0, level.peak));
}

static struct sonde_blocks *shard_of(uint64_t key)
{
    return &ledger->shards[sonde_hash_slot(key >> NEIGHBOUR_BITS, SHARD_BITS)];
}

/* Its own inverse. */
static uint64_t key_of(enum sonde_heap heap, uint64_t name)
{
    return name ^ (uint64_t)heap << HEAP_SHIFT;
}

SONDE_HOT struct sonde_rec_allocations *tally_at(struct sonde_thread *thread, uint32_t node)
{
    return sonde_tally(thread, SONDE_REC_ALLOCATIONS, node, 0,
                       sizeof(struct sonde_rec_allocations));
}

/* Saves the tally's part of a peak, before the first change that follows that peak. */
SONDE_HOT void note_peak(struct sonde_rec_allocations *tally, uint64_t peak)
{
    if (tally->peak == peak)
        return;
    tally->bytes_at_peak = tally->bytes - tally->bytes_freed;
    atomic_signal_fence(memory_order_seq_cst);
    tally->peak = peak;
    atomic_signal_fence(memory_order_seq_cst);
}

__attribute__((noinline)) static void trace(struct sonde_thread *thread, enum sonde_heap heap,
                                            uint64_t name, uint64_t freed, uint64_t allocated)
{
    if (freed || allocated)
        sonde_trace_event(thread, &(struct sonde_event){.type = SONDE_EVENT_MEMORY,
                                                        .id = name,
                                                        .peer = (int32_t)heap,
                                                        .sent = freed,
                                                        .received = allocated});
}

__attribute__((noinline)) static void add_stray(enum sonde_heap heap,
                                                const struct sonde_block *block)
{
    sonde_lock(&ledger->stray_lock);
    struct stray *stray = sonde_arena_alloc(&ledger->stray_arena, sizeof *stray);
    if (stray) {
        *stray = (struct stray){ledger->strays, *block, heap};
        ledger->strays = stray;
    } else {
        sonde_store_count_loss();
    }
    sonde_unlock(&ledger->stray_lock);
}

SONDE_HOT void book_free(struct sonde_thread *thread, enum sonde_heap heap,
                         const struct sonde_block *block)
{
    if (block->generation != (uint32_t)thread->live->generation)
        return;
    struct sonde_rec_allocations *tally = tally_at(thread, block->node);
    union level level;
    do
        level = read_level();
    while (!change_level(level, level.below_peak + block->size, level.peak));
    note_peak(tally, level.peak);
    tally->bytes_freed += block->size;
    tally->frees++;
    if (SONDE_UNLIKELY(thread->trace))
        trace(thread, heap, key_of(heap, block->key), block->size, 0);
}

void sonde_ledger_release(struct sonde_thread *thread, enum sonde_heap heap,
                          const struct sonde_block *block)
{
    if (SONDE_LIKELY(thread))
        book_free(thread, heap, block);
    else
        add_stray(heap, block);
}

void sonde_ledger_settle(struct sonde_thread *thread)
{
    sonde_lock(&ledger->stray_lock);
    for (const struct stray *stray = ledger->strays; stray; stray = stray->next)
        book_free(thread, stray->heap, &stray->block);
    ledger->strays = NULL;
    sonde_arena_free(&ledger->stray_arena);
    sonde_unlock(&ledger->stray_lock);
}

static void book_allocation(struct sonde_rec_allocations *tally, uint64_t size)
{
    union level level;
    bool rises;
    do {
        level = read_level();
        rises = size > level.below_peak;
    } while (!change_level(level, rises ? 0 : level.below_peak - size, level.peak + rises));
    note_peak(tally, level.peak);
    tally->bytes += size;
    tally->allocations++;
    note_peak(tally, level.peak + rises);
}

/* By value, so that the usual case can keep its block in registers. */
__attribute__((noinline, cold)) static void
release_copy(struct sonde_thread *thread, enum sonde_heap heap, struct sonde_block block)
{
    sonde_ledger_release(thread, heap, &block);
}

void sonde_ledger_add(struct sonde_thread *thread, uint32_t node, enum sonde_heap heap,
                      uintptr_t name, uint64_t size)
{
    if (SONDE_UNLIKELY(atomic_load_explicit(&ledger->strays, memory_order_relaxed)))
        sonde_ledger_settle(thread);
    struct sonde_rec_allocations *tally = tally_at(thread, node);
    if (SONDE_UNLIKELY((void *)tally == thread->lost_tally))
        return;
    struct sonde_block block = {key_of(heap, name), size, node, (uint32_t)thread->live->generation};
    if (SONDE_UNLIKELY(!sonde_blocks_put(shard_of(block.key), &block))) {
        sonde_store_count_loss();
        return;
    }
    if (SONDE_UNLIKELY(block.key)) /* it was freed in a way that sonde does not see */
        release_copy(thread, heap, block);
    book_allocation(tally, size);
    if (SONDE_UNLIKELY(thread->trace))
        trace(thread, heap, name, 0, size);
}

void sonde_ledger_take(enum sonde_heap heap, uintptr_t name, struct sonde_block *block)
{
    uint64_t key = key_of(heap, name);
    sonde_blocks_take(shard_of(key), key, block);
}

void sonde_ledger_free(struct sonde_thread *thread, enum sonde_heap heap, uintptr_t name)
{
    uint64_t key = key_of(heap, name);
    struct sonde_block block;
    if (sonde_blocks_take(shard_of(key), key, &block))
        book_free(thread, heap, &block);
}

void sonde_ledger_put_back(struct sonde_block block)
{
    if (!sonde_blocks_put(shard_of(block.key), &block))
        sonde_store_count_loss();
}
