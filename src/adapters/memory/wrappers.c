/* libsonde-memory.so: the allocators' entry points. They are not in libsonde.so, so that they cost
 * nothing unless they were asked for. */
#include "adapters/memory/heap_call.h"
#include "adapters/memory/track.h"
#include "runtime/load.h"

#include <dlfcn.h>
#include <errno.h>

/* Every argument and result here is an integer or a pointer, so one type passes them all on. */
typedef uintptr_t word;
typedef word any_function(word, word, word, word);

struct allocator {
    struct sonde_region region;
    const char *symbol;
    any_function *real;
};

static any_function *search(const struct allocator *allocator, word caller);

/* What a call asks for. */
struct request {
    word old;  /* the block to free or resize */
    word size; /* of the new block */
    word out;  /* where the new block's address goes, if the result is an error number */
    bool is_free;
};

static word product(word count, word size)
{
    word bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

SONDE_HOT word measure(struct allocator *allocator, struct sonde_frame from, struct request request,
                       word a, word b, word c, word d)
{
    any_function *real = __atomic_load_n(&allocator->real, __ATOMIC_RELAXED);
    if (SONDE_UNLIKELY(!real) && !(real = search(allocator, from.record[1])))
        return request.out ? ENOMEM : 0;
    /* Only a trace needs the path and the time of a free, which would double the cost. */
    if (request.is_free && (!request.old || !sonde_local.thread->trace)) {
        if (request.old && sonde_local.guard != SONDE_GUARD_BUSY)
            sonde_memory_freed(SONDE_HEAP_PROCESS, request.old);
        return real(a, b, c, d);
    }
    struct sonde_heap_call call;
    if (!sonde_heap_call_begin(&call, &allocator->region, from, (void *)request.old))
        return real(a, b, c, d);
    word result = real(a, b, c, d);
    word block = request.is_free ? 0 : result;
    if (request.out)
        block = (int)result == 0 ? *(word *)request.out : 0;
    sonde_heap_call_end(&call, (void *)block, request.size);
    return result;
}

#define ALLOCATOR(symbol, name)                                                                    \
    static struct allocator symbol##_allocator = {                                                 \
        {name, SONDE_KIND_MEMORY, SONDE_CLASS_OTHER}, #symbol, NULL}

/* The last arguments make a struct request of the function's own, which are a, b, c and d. */
#define WRAP_AS(symbol, name, ...)                                                                 \
    ALLOCATOR(symbol, name);                                                                       \
    SONDE_EXPORT any_function wrap_##symbol __asm__(#symbol);                                      \
    word wrap_##symbol(word a, word b, word c, word d)                                             \
    {                                                                                              \
        return measure(&symbol##_allocator, SONDE_CALLER(), (struct request){__VA_ARGS__}, a, b,   \
                       c, d);                                                                      \
    }
#define WRAP(symbol, ...) WRAP_AS(symbol, #symbol, __VA_ARGS__)

/* Each form of an operator, by the mangling of its further parameters. */
#define WRAP_OPERATORS(new_parameters)                                                             \
    WRAP_AS(_Znwm##new_parameters, "operator new", .size = a)                                      \
    WRAP_AS(_Znam##new_parameters, "operator new[]", .size = a)                                    \
    WRAP_DELETES(new_parameters)
#define WRAP_DELETES(parameters)                                                                   \
    WRAP_AS(_ZdlPv##parameters, "operator delete", .old = a, .is_free = true)                      \
    WRAP_AS(_ZdaPv##parameters, "operator delete[]", .old = a, .is_free = true)

#include "adapters/memory/allocators.def"

#undef WRAP_AS
#define WRAP_AS(symbol, ...) &symbol##_allocator,
static struct allocator *const allocators[] = {
#include "adapters/memory/allocators.def"
};

enum {
    BASICS = 4 /* the first in the list, which the loader itself calls */
};

static void find_in(void *scope, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct allocator *allocator = allocators[i];
        if (__atomic_load_n(&allocator->real, __ATOMIC_RELAXED))
            continue;
        any_function *real = (any_function *)dlsym(scope, allocator->symbol);
        if (real)
            __atomic_store_n(&allocator->real, real, __ATOMIC_RELAXED);
        else
            dlerror();
    }
}

/* A search frees the text of the loader's last error, which the caller may be using. So all that
 * can be found is found at once, and early; and the basics before any error can have been made. */
static any_function *search(const struct allocator *allocator, word caller)
{
    static _Thread_local volatile bool seeks_basics __attribute__((tls_model("initial-exec")));
    if (seeks_basics)
        return NULL; /* an old glibc allocates in dlsym, but can do without */
    int saved_errno = errno;
    enum sonde_guard guard = sonde_guard_enter();
    seeks_basics = true;
    find_in(RTLD_NEXT, BASICS);
    seeks_basics = false;
    if (!allocator || !allocator->real)
        find_in(RTLD_NEXT, SONDE_COUNT_OF(allocators));
    if (allocator && !allocator->real) { /* in a local scope, as in Python's extensions */
        void *scope = sonde_module_hold((word)sonde_find_definition(allocator->symbol, caller));
        find_in(scope, scope ? SONDE_COUNT_OF(allocators) : 0);
    }
    sonde_guard_set(guard);
    errno = saved_errno;
    return allocator ? allocator->real : NULL;
}

__attribute__((constructor)) static void find_early(void)
{
    search(NULL, 0);
}
