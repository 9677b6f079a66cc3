/* Wrappers in libsonde.so, for the libraries that ask for no tool. */
#ifndef SONDE_ADAPTERS_INJECT_INTERPOSE_H
#define SONDE_ADAPTERS_INJECT_INTERPOSE_H

#include "runtime/call.h"

/* A library's function that sonde exports a wrapper for. */
struct sonde_interposed {
    struct sonde_region region; /* has its name */
    void *next;                 /* NULL until the first call */
    bool measured;
};

void *sonde_interposed_find(struct sonde_interposed *function, struct sonde_frame from);

/* The library's own function; NULL for a program that came by a weak reference and has none. */
SONDE_HOT void *sonde_interposed_next(struct sonde_interposed *function, struct sonde_frame from)
{
    void *next = __atomic_load_n(&function->next, __ATOMIC_ACQUIRE);
    return SONDE_LIKELY(next) ? next : sonde_interposed_find(function, from);
}

/* One for each file of wrappers, and so for each library: whether the thread is in a measured call.
 * A library may build one function on another, as ncclBcast on ncclBroadcast. */
static _Thread_local bool sonde_interposed_is_inside __attribute__((unused));

/* Exports a wrapper for a function that returns a status, with 0 for success. After a measured
 * success `effect` runs, which may use `call`; `always` may use `result`, and runs in a pause too.
 */
#define SONDE_INTERPOSE(status, absent, name, call_class, parameters, arguments, effect, always)   \
    SONDE_EXPORT status name parameters;                                                           \
    status name parameters                                                                         \
    {                                                                                              \
        static struct sonde_interposed self = {                                                    \
            .region = {#name, SONDE_KIND_DEVICE_API, call_class}};                                 \
        struct sonde_frame from = SONDE_CALLER();                                                  \
        __typeof__(&(name)) next = (__typeof__(&(name)))sonde_interposed_next(&self, from);        \
        if (!next)                                                                                 \
            return absent;                                                                         \
        struct sonde_call call;                                                                    \
        bool recorded = self.measured && !sonde_interposed_is_inside &&                            \
                        sonde_call_begin(&call, &self.region, from, SONDE_TIME_ALL);               \
        sonde_interposed_is_inside |= recorded;                                                    \
        status result = next arguments;                                                            \
        if (recorded) {                                                                            \
            sonde_interposed_is_inside = false;                                                    \
            sonde_call_stop(&call);                                                                \
            if (!result) {                                                                         \
                effect;                                                                            \
            }                                                                                      \
            sonde_call_end(&call);                                                                 \
        }                                                                                          \
        if (self.measured) {                                                                       \
            always;                                                                                \
        }                                                                                          \
        return result;                                                                             \
    }

#endif
