/* An endpoint is described when it is made, so that a run that dies has its lanes, and again when
 * it ends, since newer UCX chooses protocols only as they are used. At those two moments the
 * calling thread has the right to use the worker. UCX is never called with our lock held. */
#include "adapters/ucx/endpoints.h"

#include "adapters/ucx/library.h"
#include "base/lock.h"
#include "base/map.h"
#include "record/format_ucx.h"
#include "runtime/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucp/api/ucp.h>

enum {
    MAX_DESCRIPTION = 64 * 1024
};

struct endpoint {
    ucp_ep_h handle;
    ucp_worker_h worker;
    uint64_t peer;
    struct sonde_rec_ucx_endpoints *entry; /* where it is counted, or NULL */
    struct endpoint *next;                 /* once it is out of the map */
};

static struct state {
    struct sonde_lock lock;
    struct sonde_map open;         /* struct endpoint, by handle */
    struct sonde_map descriptions; /* their ids, by hash and length */
    struct sonde_map entries;      /* by peer and description */
} state;

static uint64_t uid_of(const ucp_address_t *address, uintptr_t caller)
{
    __typeof__(&ucp_worker_address_query) query = SONDE_UCX_REAL(ucp_worker_address_query, caller);
    ucp_worker_address_attr_t attributes = {.field_mask = UCP_WORKER_ADDRESS_ATTR_FIELD_UID};
    return query && query((ucp_address_t *)address, &attributes) == UCS_OK ? attributes.worker_uid
                                                                           : 0;
}

static void record_worker(ucp_worker_h worker, uintptr_t caller)
{
    __typeof__(&ucp_worker_query) query = SONDE_UCX_REAL(ucp_worker_query, caller);
    __typeof__(&ucp_worker_release_address) release =
        SONDE_UCX_REAL(ucp_worker_release_address, caller);
    /* With room for the fields of a later UCX. */
    union {
        ucp_worker_attr_t attributes;
        char room[1024];
    } answer = {.attributes.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS};
    if (!query || !release || query(worker, &answer.attributes) != UCS_OK)
        return;
    uint64_t uid = uid_of(answer.attributes.address, caller);
    release(worker, answer.attributes.address);
    struct sonde_rec_ucx_worker *entry =
        sonde_store_begin(SONDE_REC_UCX_WORKER, sizeof *entry, NULL);
    if (entry) {
        entry->uid = uid;
        sonde_store_commit();
    }
}

/* UCX's text about the endpoint, to be freed; or NULL. */
static char *print_info(ucp_ep_h handle, uintptr_t caller)
{
    __typeof__(&ucp_ep_print_info) print = SONDE_UCX_REAL(ucp_ep_print_info, caller);
    char *text = NULL;
    size_t length = 0;
    FILE *stream = print ? open_memstream(&text, &length) : NULL;
    if (!stream)
        return NULL;
    print(handle, stream);
    if (fclose(stream) == 0)
        return text;
    free(text);
    return NULL;
}

/* What follows the peer's name is the same for most peers. */
static const char *after_peer(const char *text)
{
    const char *peer = strstr(text, " peer: ");
    return peer ? strchrnul(peer, '\n') : text;
}

static uint32_t description_id(const char *text)
{
    size_t length = strnlen(text, MAX_DESCRIPTION);
    uint64_t hash = sonde_hash_bytes(0, text, length);
    uint32_t id = sonde_map_get(&state.descriptions, hash, length);
    if (id)
        return id;
    struct sonde_rec_ucx_description *entry =
        sonde_store_begin(SONDE_REC_UCX_DESCRIPTION, sizeof *entry + length + 1, &id);
    if (!entry)
        return 0;
    entry->id = id;
    memcpy(entry->text, text, length);
    sonde_store_commit();
    sonde_map_put(&state.descriptions, hash, length, id);
    return id;
}

static struct sonde_rec_ucx_endpoints *entry_of(uint64_t peer, uint32_t description)
{
    struct sonde_rec_ucx_endpoints *entry =
        (void *)sonde_map_get(&state.entries, peer, description);
    if (entry)
        return entry;
    entry = sonde_store_begin(SONDE_REC_UCX_ENDPOINTS, sizeof *entry, NULL);
    if (!entry)
        return NULL;
    entry->peer = peer;
    entry->description = description;
    sonde_store_commit();
    sonde_map_put(&state.entries, peer, description, (uintptr_t)entry);
    return entry;
}

static void count_as(struct endpoint *endpoint, const char *text)
{
    sonde_lock(&state.lock);
    uint32_t description = description_id(text);
    struct sonde_rec_ucx_endpoints *entry =
        description ? entry_of(endpoint->peer, description) : NULL;
    if (entry && entry != endpoint->entry) {
        entry->count++;
        if (endpoint->entry)
            endpoint->entry->count--;
        endpoint->entry = entry;
    }
    sonde_unlock(&state.lock);
}

static void describe(struct endpoint *endpoint, uintptr_t caller)
{
    char *text = print_info(endpoint->handle, caller);
    if (text)
        count_as(endpoint, after_peer(text));
    free(text);
}

static void begin(ucp_ep_h handle, ucp_worker_h worker, const ucp_ep_params_t *params,
                  uintptr_t caller)
{
    /* UCX crashes on describing a connection by socket address that is not whole, and has no way
     * of asking whether it is. */
    if (params->field_mask & (UCP_EP_PARAM_FIELD_SOCK_ADDR | UCP_EP_PARAM_FIELD_CONN_REQUEST)) {
        count_as(&(struct endpoint){0}, "");
        return;
    }
    struct endpoint *endpoint = malloc(sizeof *endpoint);
    if (!endpoint) {
        sonde_store_count_loss();
        return;
    }
    *endpoint = (struct endpoint){
        .handle = handle, .worker = worker, .peer = uid_of(params->address, caller)};
    describe(endpoint, caller);
    sonde_lock(&state.lock);
    bool kept = sonde_map_put(&state.open, (uintptr_t)handle, 0, (uintptr_t)endpoint);
    sonde_unlock(&state.lock);
    if (!kept)
        free(endpoint);
}

/* One way of closing may call another; the second finds nothing to do. */
static void end_endpoint(ucp_ep_h handle, uintptr_t caller)
{
    struct sonde_visit visit;
    if (!sonde_ucx_enter(&visit, caller))
        return;
    sonde_lock(&state.lock);
    struct endpoint *endpoint = (void *)sonde_map_remove(&state.open, (uintptr_t)handle, 0);
    sonde_unlock(&state.lock);
    if (endpoint)
        describe(endpoint, caller);
    free(endpoint);
    sonde_visit_end(visit);
}

static struct endpoint *take_endpoints_of(ucp_worker_h worker)
{
    struct endpoint *taken = NULL;
    sonde_lock(&state.lock);
    for (size_t i = 0; i < state.open.capacity; i++) {
        struct endpoint *endpoint = (void *)state.open.slots[i].value;
        if (endpoint && endpoint->worker == worker) {
            endpoint->next = taken;
            taken = endpoint;
        }
    }
    for (const struct endpoint *endpoint = taken; endpoint; endpoint = endpoint->next)
        sonde_map_remove(&state.open, (uintptr_t)endpoint->handle, 0);
    sonde_unlock(&state.lock);
    return taken;
}

SONDE_EXPORT ucs_status_t ucp_worker_create(ucp_context_h context,
                                            const ucp_worker_params_t *params,
                                            ucp_worker_h *worker_p)
{
    uintptr_t caller = SONDE_UCX_CALLER();
    __typeof__(&ucp_worker_create) real = SONDE_UCX_REAL(ucp_worker_create, caller);
    ucs_status_t status = real ? real(context, params, worker_p) : UCS_ERR_UNSUPPORTED;
    struct sonde_visit visit;
    if (status == UCS_OK && sonde_ucx_enter(&visit, caller)) {
        record_worker(*worker_p, caller);
        sonde_visit_end(visit);
    }
    return status;
}

SONDE_EXPORT void ucp_worker_destroy(ucp_worker_h worker)
{
    uintptr_t caller = SONDE_UCX_CALLER();
    __typeof__(&ucp_worker_destroy) real = SONDE_UCX_REAL(ucp_worker_destroy, caller);
    struct sonde_visit visit;
    if (sonde_ucx_enter(&visit, caller)) {
        for (struct endpoint *endpoint = take_endpoints_of(worker), *next; endpoint;
             endpoint = next) {
            next = endpoint->next;
            describe(endpoint, caller);
            free(endpoint);
        }
        sonde_visit_end(visit);
    }
    if (real)
        real(worker);
}

SONDE_EXPORT ucs_status_t ucp_ep_create(ucp_worker_h worker, const ucp_ep_params_t *params,
                                        ucp_ep_h *ep_p)
{
    uintptr_t caller = SONDE_UCX_CALLER();
    __typeof__(&ucp_ep_create) real = SONDE_UCX_REAL(ucp_ep_create, caller);
    ucs_status_t status = real ? real(worker, params, ep_p) : UCS_ERR_UNSUPPORTED;
    struct sonde_visit visit;
    if (status == UCS_OK && sonde_ucx_enter(&visit, caller)) {
        begin(*ep_p, worker, params, caller);
        sonde_visit_end(visit);
    }
    return status;
}

SONDE_EXPORT ucs_status_ptr_t ucp_ep_close_nbx(ucp_ep_h ep, const ucp_request_param_t *param)
{
    __typeof__(&ucp_ep_close_nbx) real = SONDE_UCX_REAL(ucp_ep_close_nbx, SONDE_UCX_CALLER());
    end_endpoint(ep, SONDE_UCX_CALLER());
    return real ? real(ep, param) : UCS_STATUS_PTR(UCS_ERR_UNSUPPORTED);
}

/* The older ways lead to ucp_ep_close_nbx, but past its wrapper if UCX binds its own symbols. */
SONDE_EXPORT ucs_status_ptr_t ucp_ep_close_nb(ucp_ep_h ep, unsigned mode)
{
    __typeof__(&ucp_ep_close_nb) real = SONDE_UCX_REAL(ucp_ep_close_nb, SONDE_UCX_CALLER());
    end_endpoint(ep, SONDE_UCX_CALLER());
    return real ? real(ep, mode) : UCS_STATUS_PTR(UCS_ERR_UNSUPPORTED);
}

SONDE_EXPORT ucs_status_ptr_t ucp_disconnect_nb(ucp_ep_h ep)
{
    __typeof__(&ucp_disconnect_nb) real = SONDE_UCX_REAL(ucp_disconnect_nb, SONDE_UCX_CALLER());
    end_endpoint(ep, SONDE_UCX_CALLER());
    return real ? real(ep) : UCS_STATUS_PTR(UCS_ERR_UNSUPPORTED);
}

SONDE_EXPORT void ucp_ep_destroy(ucp_ep_h ep)
{
    __typeof__(&ucp_ep_destroy) real = SONDE_UCX_REAL(ucp_ep_destroy, SONDE_UCX_CALLER());
    end_endpoint(ep, SONDE_UCX_CALLER());
    if (real)
        real(ep);
}

void sonde_ucx_endpoints_forget(void)
{
    state = (struct state){0};
}
