#include "adapters/cuda/memory.h"

#include "base/lock.h"

struct waiting {
    struct sonde_cuda_change change;
    uint64_t turn; /* decides between equal times */
};

static struct sonde_lock lock;
static struct waiting heap[SONDE_CUDA_MAX_CHANGES]; /* binary, with the oldest first */
static size_t count;
static uint64_t turns;

static bool is_older(const struct waiting *a, const struct waiting *b)
{
    return a->change.ns != b->change.ns ? a->change.ns < b->change.ns : a->turn < b->turn;
}

static void push(struct waiting fresh)
{
    size_t at = count++;
    for (; at && is_older(&fresh, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = fresh;
}

static void pop(void)
{
    struct waiting last = heap[--count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && is_older(&heap[child + 1], &heap[child]);
        if (!is_older(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
}

static void hand_in_oldest(void)
{
    const struct sonde_cuda_change *change = &heap[0].change;
    if (change->allocates)
        sonde_device_allocate(&change->launch, change->space, change->address, change->bytes,
                              change->label);
    else
        sonde_device_free(change->space, change->address);
    pop();
}

void sonde_cuda_memory_add(const struct sonde_cuda_change *change)
{
    sonde_lock(&lock);
    if (count == SONDE_CUDA_MAX_CHANGES)
        hand_in_oldest();
    push((struct waiting){*change, turns++});
    sonde_unlock(&lock);
}

void sonde_cuda_memory_settle(uint64_t ns)
{
    sonde_lock(&lock);
    while (count && heap[0].change.ns < ns)
        hand_in_oldest();
    sonde_unlock(&lock);
}
