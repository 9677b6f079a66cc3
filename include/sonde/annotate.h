/* Annotations for C and C++: regions, parameters, metrics, pauses, metadata and topologies.
 *
 * There is no library to link. Without `sonde run` every function does nothing, and those that
 * yield a handle yield NULL, which all others accept. Any thread may call them, and they keep
 * errno. Texts are copied. */
#ifndef SONDE_ANNOTATE_H
#define SONDE_ANNOTATE_H

#include "annotate_abi.h"

#include <errno.h>

#define SONDE_INLINE                                                                               \
    static __inline__ __attribute__((always_inline, no_instrument_function, unused))

#ifdef __cplusplus
extern "C" {
#endif

typedef const struct sonde_abi_region *sonde_region_t;
typedef struct sonde_abi_metric *sonde_metric_t;
typedef struct sonde_abi_topology *sonde_topology_t;

/* Weak, so that a program links even where these are in a library that it does not name. */
static void *sonde_abi_dlsym(void *scope, const char *name) __attribute__((weakref("dlsym")));
static char *sonde_abi_dlerror(void) __attribute__((weakref("dlerror")));

static __attribute__((noinline, no_instrument_function, unused)) uintptr_t
sonde_abi_seek(uintptr_t *found)
{
    int saved_errno = errno;
    uintptr_t table = sonde_abi_dlsym ? (uintptr_t)sonde_abi_dlsym(NULL, SONDE_ABI_SYMBOL) : 0;
    if (!table && sonde_abi_dlerror)
        sonde_abi_dlerror();
    __atomic_store_n(found, table | 1, __ATOMIC_RELAXED);
    errno = saved_errno;
    return table;
}

/* NULL without `sonde run`. */
SONDE_INLINE const struct sonde_abi *sonde_abi_get(void)
{
    static uintptr_t found; /* the table's address, with its lowest bit set once it was sought */
    uintptr_t table = __atomic_load_n(&found, __ATOMIC_RELAXED);
    return (const struct sonde_abi *)(__builtin_expect(table != 0, 1) ? table - 1
                                                                      : sonde_abi_seek(&found));
}

/* sonde_region(name, flags) defines a region, to be entered and left as often as need be. `flags`
 * is 0 or SONDE_PER_ITERATION. Regions must nest on each thread, but may begin in one function and
 * end in another. The file is for --filter. */
#define sonde_region(name, flags) sonde_region_in(name, flags, __FILE__)

SONDE_INLINE sonde_region_t sonde_region_in(const char *name, unsigned flags, const char *file)
{
    const struct sonde_abi *sonde_table = sonde_abi_get();
    return sonde_table ? sonde_table->define(name, SONDE_ABI_WHOLE, flags, file) : NULL;
}

/* The same, where `*kept` is NULL; it keeps the result. Threads may share it. */
SONDE_INLINE sonde_region_t sonde_region_once(sonde_region_t *kept, const char *name,
                                              unsigned flags, const char *file)
{
    sonde_region_t region = __atomic_load_n(kept, __ATOMIC_ACQUIRE);
    if (!region && (region = sonde_region_in(name, flags, file)) != NULL)
        __atomic_store_n(kept, region, __ATOMIC_RELEASE);
    return region;
}

SONDE_INLINE void sonde_enter(sonde_region_t region)
{
    if (region)
        region->enter(region);
}

SONDE_INLINE void sonde_leave(sonde_region_t region)
{
    if (region)
        region->leave(region);
}

/* sonde_begin(name) and sonde_end(name) need no handle, and look the name up each time. */
#define sonde_begin(name) sonde_begin_in(name, 0, __FILE__)

SONDE_INLINE void sonde_begin_in(const char *name, unsigned flags, const char *file)
{
    const struct sonde_abi *sonde_table = sonde_abi_get();
    if (sonde_table)
        sonde_enter(sonde_table->find(name, SONDE_ABI_WHOLE, flags, file));
}

SONDE_INLINE void sonde_end(const char *name)
{
    const struct sonde_abi *sonde_table = sonde_abi_get();
    if (sonde_table)
        sonde_leave(sonde_table->find(name, SONDE_ABI_WHOLE, 0, NULL));
}

/* Each puts the rest of the innermost region under a node "name=value". */

SONDE_INLINE void sonde_parameter(const char *name, const char *value)
{
    const struct sonde_abi *sonde_table = sonde_abi_get();
    if (sonde_table)
        sonde_table->text_parameter(name, SONDE_ABI_WHOLE, value, SONDE_ABI_WHOLE);
}

SONDE_INLINE void sonde_parameter_int(const char *name, int64_t value)
{
    const struct sonde_abi *sonde_table = sonde_abi_get();
    if (sonde_table)
        sonde_table->signed_parameter(name, SONDE_ABI_WHOLE, value);
}

SONDE_INLINE void sonde_parameter_uint(const char *name, uint64_t value)
{
    const struct sonde_abi *sonde_table = sonde_abi_get();
    if (sonde_table)
        sonde_table->unsigned_parameter(name, SONDE_ABI_WHOLE, value);
}

/* `unit` may be NULL. `kind` is SONDE_SUM or SONDE_LEVEL. */
SONDE_INLINE sonde_metric_t sonde_metric(const char *name, const char *unit, unsigned kind)
{
    const struct sonde_abi *sonde_table = sonde_abi_get();
    return sonde_table ? sonde_table->metric(name, SONDE_ABI_WHOLE, unit, SONDE_ABI_WHOLE, kind)
                       : NULL;
}

SONDE_INLINE void sonde_value(sonde_metric_t metric, double value)
{
    if (metric)
        sonde_abi_get()->value(metric, value);
}

/* These concern the whole process. Pauses do not nest. */

SONDE_INLINE void sonde_pause(void)
{
    if (sonde_abi_get())
        sonde_abi_get()->record(0);
}

SONDE_INLINE void sonde_resume(void)
{
    if (sonde_abi_get())
        sonde_abi_get()->record(1);
}

SONDE_INLINE int sonde_is_recording(void)
{
    return sonde_abi_get() && sonde_abi_get()->is_recording();
}

/* A fact about the run, for its reports. A later value replaces an earlier one. */
SONDE_INLINE void sonde_metadata(const char *name, const char *value)
{
    const struct sonde_abi *sonde_table = sonde_abi_get();
    if (sonde_table)
        sonde_table->metadata(name, SONDE_ABI_WHOLE, value, SONDE_ABI_WHOLE);
}

/* A Cartesian grid. Give it its axes in order, and then place each calling thread in it. */
SONDE_INLINE sonde_topology_t sonde_topology(const char *name, int axis_count)
{
    const struct sonde_abi *sonde_table = sonde_abi_get();
    return sonde_table ? sonde_table->topology(name, SONDE_ABI_WHOLE, axis_count) : NULL;
}

SONDE_INLINE void sonde_axis(sonde_topology_t topology, const char *name, int size, int periodic)
{
    if (topology)
        sonde_abi_get()->axis(topology, name, SONDE_ABI_WHOLE, size, periodic);
}

/* Coordinates count from 0. */
SONDE_INLINE void sonde_position(sonde_topology_t topology, int count, const int *coordinates)
{
    if (topology)
        sonde_abi_get()->position(topology, count, coordinates);
}

#ifdef __cplusplus
}

namespace sonde
{
namespace
{

/* Is inside a region for as long as it lives. */
class scope
{
  public:
    __attribute__((always_inline, no_instrument_function)) explicit scope(sonde_region_t region)
        : region_(region)
    {
        sonde_enter(region_);
    }

    __attribute__((always_inline, no_instrument_function)) ~scope()
    {
        sonde_leave(region_);
    }

  private:
    scope(const scope &);
    scope &operator=(const scope &);

    sonde_region_t region_;
};

} /* namespace */
} /* namespace sonde */

#define SONDE_JOIN_EXPANDED(a, b) a##b
#define SONDE_JOIN(a, b) SONDE_JOIN_EXPANDED(a, b)

#define SONDE_SCOPE_NUMBERED(name, flags, number)                                                  \
    static sonde_region_t SONDE_JOIN(sonde_kept_, number);                                         \
    const ::sonde::scope SONDE_JOIN(sonde_scope_, number)(                                         \
        sonde_region_once(&SONDE_JOIN(sonde_kept_, number), name, flags, __FILE__))

/* A region that lasts to the end of the block. Its name is that of the first time. */
#define SONDE_SCOPE(name) SONDE_SCOPE_NUMBERED(name, 0, __LINE__)
#define SONDE_ITERATION(name) SONDE_SCOPE_NUMBERED(name, SONDE_PER_ITERATION, __LINE__)

#endif

#endif
