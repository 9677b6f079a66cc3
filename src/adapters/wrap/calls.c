#include "adapters/wrap/calls.h"

#include "base/pages.h"
#include "runtime/call.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/store.h"
#include "runtime/stretch.h"
#include "runtime/unwind/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

enum {
    MAX_SIDE_FRAMES = 4 * SONDE_MAX_SCOPES /* of a thread; exceptions leave some behind */
};

static const uintptr_t CALL_WANTED = (uintptr_t)1 << 63; /* no address has this bit */

struct function {
    struct sonde_region region;
    void *target;
};

/* The unwind information in trampoline.S knows the first three words. */
struct side_frame {
    uintptr_t record[2]; /* for unwinders */
    uintptr_t skew;
    uintptr_t original[2];     /* the caller's frame pointer and return address */
    const uintptr_t *replaced; /* the stack word that held the return address; NULL if unused */
    struct side_frame *next_free;
    struct sonde_call call;
    uint64_t generation; /* of the tallies in which the call was counted */
};

struct side_frames {
    struct side_frame *free;
    size_t count;
    struct side_frame all[MAX_SIDE_FRAMES];
};

uint8_t sonde_wrap_vectors;

static struct function functions[SONDE_WRAP_MAX_FUNCTIONS];
static size_t function_count;
static struct sonde_map numbers; /* from 1, by target and name */
static struct sonde_arena names;

/* libgcc tells frames apart by their callee's CFA, and aborts if it takes the trampoline's for the
 * one that catches. So the trampoline claims a CFA a little above the true one. The libunwinds need
 * no such thing, and one of them would take that CFA for the stack pointer. */
static uintptr_t skew;

static uint8_t find_vector_support(void)
{
    const unsigned xsave_leaf = 0xd, tells_use = 1U << 2;
    unsigned eax, ebx, ecx, edx;
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx"))
        return 0;
    bool can_tell = __get_cpuid_count(xsave_leaf, 1, &eax, &ebx, &ecx, &edx) && (eax & tells_use);
    return can_tell ? SONDE_WRAP_VECTORS_ASK : SONDE_WRAP_VECTORS_WIDE;
}

void sonde_wrap_calls_start(void)
{
    static const char *const others[] = {"libunwind*", NULL};
    struct dl_phdr_info unwinder;
    void *thrower = sonde_dlsym(RTLD_DEFAULT, "_Unwind_RaiseException");
    bool is_other =
        sonde_module_at((uintptr_t)thrower, &unwinder) && sonde_module_matches(&unwinder, others);
    skew = is_other ? 0 : sizeof(uintptr_t);
    sonde_wrap_vectors = find_vector_support();
}

static size_t add_function(const char *name, void *target, uint64_t hash)
{
    size_t size = strlen(name) + 1;
    char *copy = function_count < SONDE_WRAP_MAX_FUNCTIONS ? sonde_arena_alloc(&names, size) : NULL;
    if (!copy || !sonde_map_put(&numbers, (uintptr_t)target, hash, function_count + 1))
        return 0;
    memcpy(copy, name, size);
    functions[function_count] =
        (struct function){{copy, SONDE_KIND_LIBRARY, SONDE_CLASS_WORK}, target};
    return ++function_count;
}

void *sonde_wrap_stub(const char *name, void *target)
{
    uint64_t hash = sonde_hash_bytes(0, name, strlen(name));
    size_t number = sonde_map_get(&numbers, (uintptr_t)target, hash);
    if (!number)
        number = add_function(name, target, hash);
    return number ? (void *)&sonde_wrap_stubs[(number - 1) * SONDE_WRAP_STUB_SIZE] : NULL;
}

static void release(struct side_frames *frames, struct side_frame *frame)
{
    frame->replaced = NULL;
    frame->next_free = frames->free;
    frames->free = frame;
}

/* Takes back the frames of calls that can no longer return. That a call's scope has been closed
 * does not show this: it may be waiting on a coroutine's stack. */
__attribute__((cold, noinline)) static void reclaim(struct side_frames *frames)
{
    int saved_errno = errno;
    for (struct side_frame *frame = frames->all; frame < frames->all + frames->count; frame++) {
        uintptr_t word = (uintptr_t)frame->replaced;
        if (!sonde_memory_probe(word, sizeof word) ||
            sonde_memory_word(word) != (uintptr_t)sonde_wrap_return)
            release(frames, frame);
    }
    errno = saved_errno;
}

static struct side_frame *take_side_frame(struct sonde_thread *thread)
{
    struct side_frames *frames = thread->parts[SONDE_PART_WRAP];
    if (SONDE_UNLIKELY(!frames) &&
        !(frames = thread->parts[SONDE_PART_WRAP] = sonde_pages_alloc(sizeof *frames)))
        return NULL;
    if (SONDE_UNLIKELY(!frames->free)) {
        if (frames->count < MAX_SIDE_FRAMES)
            return &frames->all[frames->count++];
        reclaim(frames);
    }
    struct side_frame *frame = frames->free;
    if (frame)
        frames->free = frame->next_free;
    return frame;
}

/* Nothing tells of a call that an exception or a jump leaves. So until it returns, a call stands
 * in its tally as one that was not timed. */
static void count_in_advance(struct side_frame *frame, const struct sonde_thread *thread,
                             struct sonde_rec_calls *calls)
{
    frame->generation = thread->live->generation;
    calls->calls++;
    atomic_signal_fence(memory_order_seq_cst);
    calls->untimed++;
}

static void take_back_count(const struct sonde_call *call, uint64_t generation)
{
    if (SONDE_UNLIKELY(generation != call->thread->live->generation))
        return; /* a reset has cleared it */
    call->path->calls->untimed--;
    atomic_signal_fence(memory_order_seq_cst);
    call->path->calls->calls--;
}

void *sonde_wrap_enter(uintptr_t *record, uint32_t index)
{
    const struct function *function = &functions[index];
    struct sonde_frame from = {record, (uintptr_t)(record + 2)};
    struct sonde_path *path = sonde_path_recall(sonde_local.thread, &function->region, from);
    if (SONDE_UNLIKELY(!path) && !(path = sonde_path_find_guarded(&function->region, from)))
        return function->target;
    struct sonde_thread *thread = sonde_local.thread;
    struct side_frame *frame = take_side_frame(thread);
    if (SONDE_UNLIKELY(!frame)) {
        sonde_store_count_loss();
        sonde_guard_set(SONDE_GUARD_OPEN);
        return function->target;
    }
    /* After a tail call two trampolines share a stack pointer. Unwinders must see only one. */
    bool is_tail_call = record[1] == (uintptr_t)sonde_wrap_return;
    memcpy(frame->record, is_tail_call ? (uintptr_t *)record[0] : record, sizeof frame->record);
    memcpy(frame->original, record, sizeof frame->original);
    frame->skew = skew;
    frame->replaced = &record[1];
    record[0] = (uintptr_t)frame;
    record[1] = (uintptr_t)sonde_wrap_return;
    from.sp |= 1; /* so that the scope encloses the function's tail calls */
    count_in_advance(frame, thread, path->calls);
    sonde_call_enter(&frame->call, thread, path, from, SONDE_TIME_ALL);
    return (void *)((uintptr_t)function->target | CALL_WANTED);
}

void sonde_wrap_leave(uintptr_t *record)
{
    struct side_frame *frame = (struct side_frame *)record[0];
    struct sonde_call call = frame->call;
    uint64_t generation = frame->generation;
    call.timing = SONDE_TIME_ALL; /* for the compiler */
    call.timed = true;
    enum sonde_guard guard = sonde_guard_enter();
    memcpy(record, frame->original, sizeof frame->original);
    /* The child of a fork has other state, and a coroutine may have moved to another thread. */
    bool is_own = call.thread == sonde_local.thread;
    if (SONDE_LIKELY(is_own))
        release(call.thread->parts[SONDE_PART_WRAP], frame);
    if (SONDE_LIKELY(is_own && call.scope->frame.record == record &&
                     call.scope->node == call.path->node)) {
        if (SONDE_UNLIKELY(call.thread->scope > call.scope))
            sonde_stretches_end_within(call.thread, call.scope);
        sonde_call_stop(&call);
        take_back_count(&call, generation);
        sonde_call_end(&call);
        return;
    }
    sonde_guard_set(guard); /* where another coroutine's call took its scope, it stays untimed */
}
