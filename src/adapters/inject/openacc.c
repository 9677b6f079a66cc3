/* libgomp asks for tools in every program that has it, and most of those use only OpenMP. So it
 * gets a stand-in, which loads the adapter at the first OpenACC event. */
#include "adapters/inject/inject.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/visit.h"

#include <pthread.h>

/* From the OpenACC standard: acc_ev_device_init_start, acc_ev_wait_end and acc_reg. */
enum {
    FIRST_EVENT = 1,
    LAST_EVENT = 25,
    REGISTER = 0
};

typedef void callback(void *profile, void *event, void *api);

static callback *adapter;

static void load_adapter(void)
{
    struct sonde_visit visit = sonde_visit_begin();
    if (sonde_inject_is_wanted())
        adapter = (callback *)sonde_inject_load("openacc", "sonde_openacc_event", "OpenACC");
    sonde_visit_end(visit);
}

static void on_event(void *profile, void *event, void *api)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_adapter);
    if (adapter)
        adapter(profile, event, api);
}

void sonde_inject_into_libgomp(uintptr_t caller)
{
    /* In the caller's own scope: a process may hold several copies of the runtime. */
    void *runtime = sonde_module_hold(caller);
    void (*register_callback)(int, callback *, int) =
        runtime ? (void (*)(int, callback *, int))sonde_dlsym(runtime, "acc_prof_register") : NULL;
    for (int event = FIRST_EVENT; register_callback && event <= LAST_EVENT; event++)
        register_callback(event, on_event, REGISTER);
}
