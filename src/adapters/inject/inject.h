/* How sonde gets between a program and the libraries of accelerators' programming models.
 *
 * Most of them ask the environment for the path of a tool. sonde wraps getenv and answers with one
 * of its parts. So a part is loaded only if its model is used, the environment stays as it was for
 * the program and its children, and a tool that the program names while it runs comes first too. */
#ifndef SONDE_ADAPTERS_INJECT_INJECT_H
#define SONDE_ADAPTERS_INJECT_INJECT_H

#include "runtime/call.h"

/* Whether accelerators are to be measured. Launchers are left alone, though they list devices. */
bool sonde_inject_is_allowed(void);

/* The same, in a process that is from now on recorded. */
SONDE_EXPORT bool sonde_inject_is_wanted(void);

/* sonde_load_part, which on failure leaves a note that `model` was not measured. */
void *sonde_inject_load(const char *part, const char *symbol, const char *model);

/* Adds sonde to the tools of GCC's OpenACC runtime, which holds the code at `caller`. */
void sonde_inject_into_libgomp(uintptr_t caller);

/* Set by CUDA's and HIP's adapters. The models that are built on those then leave the work on
 * devices to them, so that none is counted twice. */
extern SONDE_EXPORT atomic_bool sonde_inject_driver_reports_work;

/* The CUDA driver has asked for a tool, so sonde need not explain its absence. */
SONDE_EXPORT void sonde_inject_saw_cuda(void);

/* For a thread that only delivers records, before it has state. Like an MPI library's own, it is
 * then no thread of the program's, and its idle time is in no report. */
SONDE_EXPORT void sonde_inject_announce_courier(void);

/* Has `flush` called, with the guard busy, when the process may be about to end. */
SONDE_EXPORT void sonde_inject_flush_with(void (*flush)(void));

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
        bool recorded =                                                                            \
            self.measured && sonde_call_begin(&call, &self.region, from, SONDE_TIME_ALL);          \
        status result = next arguments;                                                            \
        if (recorded) {                                                                            \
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
