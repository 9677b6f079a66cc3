/* libsonde-memory.so: the allocators' entry points. They are not in libsonde.so, so that they cost
 * nothing unless they were asked for. */
#include "adapters/memory/heap_call.h"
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

static _Thread_local const struct allocator *volatile sought
    __attribute__((tls_model("initial-exec")));

/* NULL where the search for a function calls that function, as old glibc does; it can do without.
 */
__attribute__((noinline)) static any_function *search(struct allocator *allocator, word caller)
{
    const struct allocator *outer = sought;
    if (outer == allocator)
        return NULL;
    int saved_errno = errno;
    enum sonde_guard guard = sonde_guard_enter();
    sought = allocator;
    void *real = dlsym(RTLD_NEXT, allocator->symbol);
    sought = outer;
    if (!real) { /* in a local scope, as is the C++ library of Python's extensions */
        dlerror();
        real = sonde_find_definition(allocator->symbol, caller);
    }
    sonde_guard_set(guard);
    errno = saved_errno;
    __atomic_store_n(&allocator->real, (any_function *)real, __ATOMIC_RELAXED);
    return (any_function *)real;
}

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
    struct sonde_heap_call call;
    if ((request.is_free && !request.old) ||
        !sonde_heap_call_begin(&call, &allocator->region, from, (void *)request.old))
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

/* Done early, since a search takes the loader's lock and clears what dlerror has to tell. */
__attribute__((constructor)) static void find_basics(void)
{
    struct allocator *basics[] = {&free_allocator, &malloc_allocator, &calloc_allocator,
                                  &realloc_allocator};
    for (size_t i = 0; i < SONDE_COUNT_OF(basics); i++)
        search(basics[i], 0);
}
