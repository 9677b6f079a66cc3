#include "adapters/inject/interpose.h"

#include "adapters/inject/inject.h"
#include "runtime/load.h"
#include "runtime/visit.h"

void *sonde_interposed_find(struct sonde_interposed *function, struct sonde_frame from)
{
    struct sonde_visit visit = sonde_visit_begin();
    void *next = sonde_find_definition(function->region.name, from.record[1]);
    function->measured = next && sonde_inject_is_wanted();
    __atomic_store_n(&function->next, next, __ATOMIC_RELEASE);
    sonde_visit_end(visit);
    return next;
}
