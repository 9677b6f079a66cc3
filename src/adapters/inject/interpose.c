#include "adapters/inject/inject.h"
#include "runtime/load.h"
#include "runtime/process.h"
#include "runtime/process_record.h"
#include "runtime/store.h"

#include <errno.h>

atomic_bool sonde_inject_driver_reports_work;

bool sonde_inject_is_allowed(void)
{
    return sonde_process_options()->features & SONDE_FEATURE_GPU && !sonde_process_is_bystander();
}

bool sonde_inject_is_wanted(void)
{
    return sonde_inject_is_allowed() && sonde_process_start();
}

void *sonde_inject_load(const char *part, const char *symbol, const char *model)
{
    struct sonde_error error;
    void *address = sonde_load_part(part, symbol, &error);
    if (!address)
        sonde_store_note("%s was not measured: sonde's adapter is missing or unusable (%s)", model,
                         error.text);
    return address;
}

void *sonde_interposed_find(struct sonde_interposed *function, struct sonde_frame from)
{
    int saved_errno = errno;
    enum sonde_guard guard = sonde_guard_enter();
    void *next = sonde_find_definition(function->region.name, from.record[1]);
    function->measured = next && sonde_inject_is_wanted();
    __atomic_store_n(&function->next, next, __ATOMIC_RELEASE);
    sonde_guard_set(guard);
    errno = saved_errno;
    return next;
}
