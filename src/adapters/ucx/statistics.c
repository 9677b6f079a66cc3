#include "adapters/ucx/statistics.h"

#include "adapters/ucx/library.h"
#include "adapters/ucx/objects.h"
#include "base/lock.h"
#include "runtime/store.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucs/config/global_opts.h>

void ucs_stats_init(void); /* exported by libucs, but in no installed header */

enum mode {
    UNDECIDED,
    /* The user gave UCX a destination. The nodes are UCX's, and it reports them there as usual. */
    SHARED,
    /* The nodes are ours and outside UCX's tree, so that UCX neither keeps them until the exit nor
     * warns of those that are left then. */
    PRIVATE,
};

static _Atomic(enum mode) mode;
static struct sonde_lock mode_lock;
static atomic_bool knows_every_node;

static bool is_active(uintptr_t caller)
{
    __typeof__(&ucs_stats_get_root) get_root = SONDE_UCX_REAL(ucs_stats_get_root, caller);
    const ucs_stats_node_t *root = get_root ? get_root() : NULL;
    return root && root->cls;
}

/* Newer UCX counts only while it has a destination. The environment cannot give it one: libucs may
 * have read that already, and a UCX without statistics warns of the variable. */
static bool activate(uintptr_t caller)
{
    __typeof__(&ucs_global_opts_set_value) set = SONDE_UCX_REAL(ucs_global_opts_set_value, caller);
    __typeof__(&ucs_stats_init) init = SONDE_UCX_REAL(ucs_stats_init, caller);
    if (!set || !init || set("STATS_TRIGGER", "") != UCS_OK ||
        set("STATS_DEST", "file:/dev/null") != UCS_OK)
        return false;
    init();
    return is_active(caller);
}

static enum mode decide(uintptr_t caller)
{
    if (is_active(caller))
        return SHARED;
    if (activate(caller))
        return PRIVATE;
    sonde_store_note("UCX has statistics, but they could not be switched on; set UCX_STATS_DEST");
    return SHARED;
}

static void start(uintptr_t caller)
{
    sonde_lock(&mode_lock);
    if (mode == UNDECIDED) {
        __typeof__(&ucs_global_opts_get_value) get =
            SONDE_UCX_REAL(ucs_global_opts_get_value, caller);
        char filter[SONDE_UCX_MAX_FILTER];
        bool has_filter = get && get("STATS_FILTER", filter, sizeof filter) == UCS_OK;
        sonde_ucx_objects_start(has_filter ? filter : "*");
        knows_every_node = true;
        mode = decide(caller);
    }
    sonde_unlock(&mode_lock);
}

/* NULL is a node too: UCX then counts nothing for the object. */
static ucs_stats_node_t *private_node(ucs_stats_class_t *cls, ucs_stats_node_t *parent,
                                      const char *name)
{
    ucs_stats_node_t *node = calloc(1, sizeof *node + cls->num_counters * sizeof *node->counters);
    if (!node)
        return NULL;
    node->cls = cls;
    node->parent = parent;
    snprintf(node->name, sizeof node->name, "%.*s", UCS_STAT_NAME_MAX - 1, name);
    if (sonde_ucx_object_add(node))
        return node;
    free(node);
    return NULL;
}

ucs_status_t ucs_stats_node_alloc(ucs_stats_node_t **node, ucs_stats_class_t *cls,
                                  ucs_stats_node_t *parent, const char *format, ...)
{
    char name[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);

    uintptr_t caller = SONDE_UCX_CALLER();
    __typeof__(&ucs_stats_node_alloc) real = SONDE_UCX_REAL(ucs_stats_node_alloc, caller);
    struct sonde_visit visit;
    bool measured = real && sonde_ucx_enter(&visit, caller);
    if (measured)
        start(caller);

    ucs_status_t status = UCS_OK;
    if (mode == PRIVATE || !real) {
        *node = measured ? private_node(cls, parent, name) : NULL;
    } else {
        status = real(node, cls, parent, "%s", name);
        if (status == UCS_OK && *node && !(measured && sonde_ucx_object_add(*node)))
            knows_every_node = false;
    }
    if (measured)
        sonde_visit_end(visit);
    return status;
}

/* UCX frees an endpoint's node twice, which aborts the program unless UCX_STATS_TRIGGER is `exit`.
 * So a node that is not among the living is not passed on. */
void ucs_stats_node_free(ucs_stats_node_t *node)
{
    __typeof__(&ucs_stats_node_free) real = SONDE_UCX_REAL(ucs_stats_node_free, SONDE_UCX_CALLER());
    enum sonde_guard guard = sonde_guard_enter();
    bool was_alive = mode != UNDECIDED && sonde_ucx_object_remove(node);
    if (mode == PRIVATE) {
        if (was_alive)
            free(node);
    } else if (real && (was_alive || !knows_every_node)) {
        real(node);
    }
    sonde_guard_set(guard);
}

/* The child inherits the parent's nodes and with them the mode, but it reads none of them. */
void sonde_ucx_statistics_forget(void)
{
    sonde_unlock(&mode_lock);
    knows_every_node = false;
    sonde_ucx_objects_forget();
}
