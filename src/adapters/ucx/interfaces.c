/* Sees every message of a UCT interface, by taking the place of the operations in its table and of
 * its handlers. The sizes are those that UCX's own statistics count, and only of operations that
 * UCX accepted: one that it refuses for want of resources is tried again later. */
#include "adapters/ucx/library.h"
#include "adapters/ucx/traffic.h"
#include "base/pages.h"
#include "runtime/store.h"

#include <string.h>
#include <uct/api/uct.h>

struct handler {
    uct_am_callback_t callback;
    void *argument;
    sonde_ucx_channel channel;
};

struct interface {
    sonde_ucx_channel channel;
    uct_iface_ops_t real;
    struct handler handlers[UCT_AM_ID_MAX];
};

/* Our state hangs in the table's slot `iface_reject`, which saves a search for each message. That
 * slot was for interfaces that listen on a socket address. No transport sets or calls it. */
SONDE_HOT struct interface *interface_of(uct_iface_h iface)
{
    return (struct interface *)iface->ops.iface_reject;
}

SONDE_HOT size_t total_length(const uct_iov_t *iov, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += iov[i].length * iov[i].count;
    return length;
}

SONDE_HOT ucs_status_t counted(const struct interface *interface, enum sonde_ucx_flow flow,
                               size_t bytes, ucs_status_t status)
{
    if (SONDE_LIKELY(status >= UCS_OK))
        sonde_ucx_count(interface->channel, flow, bytes);
    return status;
}

/* For operations that return the length which they packed. */
SONDE_HOT ssize_t counted_packed(const struct interface *interface, enum sonde_ucx_flow flow,
                                 ssize_t length)
{
    if (SONDE_LIKELY(length >= 0))
        sonde_ucx_count(interface->channel, flow, (uint64_t)length);
    return length;
}

static ucs_status_t am_short(uct_ep_h ep, uint8_t id, uint64_t header, const void *payload,
                             unsigned length)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(interface, SONDE_UCX_AM_SHORT, sizeof header + length,
                   interface->real.ep_am_short(ep, id, header, payload, length));
}

static ucs_status_t am_short_iov(uct_ep_h ep, uint8_t id, const uct_iov_t *iov, size_t count)
{
    const struct interface *interface = interface_of(ep->iface);
    size_t length = total_length(iov, count);
    return counted(interface, SONDE_UCX_AM_SHORT, length,
                   interface->real.ep_am_short_iov(ep, id, iov, count));
}

static ssize_t am_bcopy(uct_ep_h ep, uint8_t id, uct_pack_callback_t pack, void *argument,
                        unsigned flags)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted_packed(interface, SONDE_UCX_AM_BCOPY,
                          interface->real.ep_am_bcopy(ep, id, pack, argument, flags));
}

static ucs_status_t am_zcopy(uct_ep_h ep, uint8_t id, const void *header, unsigned header_length,
                             const uct_iov_t *iov, size_t count, unsigned flags,
                             uct_completion_t *completion)
{
    const struct interface *interface = interface_of(ep->iface);
    size_t length = header_length + total_length(iov, count);
    return counted(
        interface, SONDE_UCX_AM_ZCOPY, length,
        interface->real.ep_am_zcopy(ep, id, header, header_length, iov, count, flags, completion));
}

static ucs_status_t put_short(uct_ep_h ep, const void *buffer, unsigned length, uint64_t address,
                              uct_rkey_t key)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(interface, SONDE_UCX_PUT_SHORT, length,
                   interface->real.ep_put_short(ep, buffer, length, address, key));
}

static ssize_t put_bcopy(uct_ep_h ep, uct_pack_callback_t pack, void *argument, uint64_t address,
                         uct_rkey_t key)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted_packed(interface, SONDE_UCX_PUT_BCOPY,
                          interface->real.ep_put_bcopy(ep, pack, argument, address, key));
}

static ucs_status_t put_zcopy(uct_ep_h ep, const uct_iov_t *iov, size_t count, uint64_t address,
                              uct_rkey_t key, uct_completion_t *completion)
{
    const struct interface *interface = interface_of(ep->iface);
    size_t length = total_length(iov, count);
    return counted(interface, SONDE_UCX_PUT_ZCOPY, length,
                   interface->real.ep_put_zcopy(ep, iov, count, address, key, completion));
}

static ucs_status_t get_short(uct_ep_h ep, void *buffer, unsigned length, uint64_t address,
                              uct_rkey_t key)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(interface, SONDE_UCX_GET_SHORT, length,
                   interface->real.ep_get_short(ep, buffer, length, address, key));
}

static ucs_status_t get_bcopy(uct_ep_h ep, uct_unpack_callback_t unpack, void *argument,
                              size_t length, uint64_t address, uct_rkey_t key,
                              uct_completion_t *completion)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(
        interface, SONDE_UCX_GET_BCOPY, length,
        interface->real.ep_get_bcopy(ep, unpack, argument, length, address, key, completion));
}

static ucs_status_t get_zcopy(uct_ep_h ep, const uct_iov_t *iov, size_t count, uint64_t address,
                              uct_rkey_t key, uct_completion_t *completion)
{
    const struct interface *interface = interface_of(ep->iface);
    size_t length = total_length(iov, count);
    return counted(interface, SONDE_UCX_GET_ZCOPY, length,
                   interface->real.ep_get_zcopy(ep, iov, count, address, key, completion));
}

static ucs_status_t tag_eager_short(uct_ep_h ep, uct_tag_t tag, const void *data, size_t length)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(interface, SONDE_UCX_TAG_SHORT, length,
                   interface->real.ep_tag_eager_short(ep, tag, data, length));
}

static ssize_t tag_eager_bcopy(uct_ep_h ep, uct_tag_t tag, uint64_t immediate,
                               uct_pack_callback_t pack, void *argument, unsigned flags)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted_packed(
        interface, SONDE_UCX_TAG_BCOPY,
        interface->real.ep_tag_eager_bcopy(ep, tag, immediate, pack, argument, flags));
}

static ucs_status_t tag_eager_zcopy(uct_ep_h ep, uct_tag_t tag, uint64_t immediate,
                                    const uct_iov_t *iov, size_t count, unsigned flags,
                                    uct_completion_t *completion)
{
    const struct interface *interface = interface_of(ep->iface);
    size_t length = total_length(iov, count);
    return counted(
        interface, SONDE_UCX_TAG_ZCOPY, length,
        interface->real.ep_tag_eager_zcopy(ep, tag, immediate, iov, count, flags, completion));
}

static ucs_status_t atomic_cswap32(uct_ep_h ep, uint32_t compare, uint32_t swap, uint64_t address,
                                   uct_rkey_t key, uint32_t *result, uct_completion_t *completion)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(
        interface, SONDE_UCX_ATOMIC_OPERATION, 0,
        interface->real.ep_atomic_cswap32(ep, compare, swap, address, key, result, completion));
}

static ucs_status_t atomic32_post(uct_ep_h ep, unsigned opcode, uint32_t value, uint64_t address,
                                  uct_rkey_t key)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(interface, SONDE_UCX_ATOMIC_OPERATION, 0,
                   interface->real.ep_atomic32_post(ep, opcode, value, address, key));
}

static ucs_status_t atomic32_fetch(uct_ep_h ep, unsigned opcode, uint32_t value, uint32_t *result,
                                   uint64_t address, uct_rkey_t key, uct_completion_t *completion)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(
        interface, SONDE_UCX_ATOMIC_OPERATION, 0,
        interface->real.ep_atomic32_fetch(ep, opcode, value, result, address, key, completion));
}

static ucs_status_t atomic_cswap64(uct_ep_h ep, uint64_t compare, uint64_t swap, uint64_t address,
                                   uct_rkey_t key, uint64_t *result, uct_completion_t *completion)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(
        interface, SONDE_UCX_ATOMIC_OPERATION, 0,
        interface->real.ep_atomic_cswap64(ep, compare, swap, address, key, result, completion));
}

static ucs_status_t atomic64_post(uct_ep_h ep, unsigned opcode, uint64_t value, uint64_t address,
                                  uct_rkey_t key)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(interface, SONDE_UCX_ATOMIC_OPERATION, 0,
                   interface->real.ep_atomic64_post(ep, opcode, value, address, key));
}

static ucs_status_t atomic64_fetch(uct_ep_h ep, unsigned opcode, uint64_t value, uint64_t *result,
                                   uint64_t address, uct_rkey_t key, uct_completion_t *completion)
{
    const struct interface *interface = interface_of(ep->iface);
    return counted(
        interface, SONDE_UCX_ATOMIC_OPERATION, 0,
        interface->real.ep_atomic64_fetch(ep, opcode, value, result, address, key, completion));
}

static ucs_status_t receive(void *argument, void *data, size_t length, unsigned flags)
{
    const struct handler *handler = argument;
    sonde_ucx_count(handler->channel, SONDE_UCX_AM_RECEIVED, length);
    return handler->callback(handler->argument, data, length, flags);
}

static void close_interface(uct_iface_h iface)
{
    struct interface *interface = interface_of(iface);
    interface->real.iface_close(iface);
    sonde_pages_free(interface, sizeof *interface);
}

/* An operation that the transport lacks stays NULL. */
#define REPLACE(ops, name) ((ops)->ep_##name = (ops)->ep_##name ? (name) : NULL)

static void replace_operations(uct_iface_ops_t *ops, const char *transport)
{
    /* These transports send a short vector through `ep_am_short`, which would count it twice. */
    if (strncmp(transport, "ugni", strlen("ugni")) != 0)
        REPLACE(ops, am_short_iov);
    REPLACE(ops, am_short);
    REPLACE(ops, am_bcopy);
    REPLACE(ops, am_zcopy);
    REPLACE(ops, put_short);
    REPLACE(ops, put_bcopy);
    REPLACE(ops, put_zcopy);
    REPLACE(ops, get_short);
    REPLACE(ops, get_bcopy);
    REPLACE(ops, get_zcopy);
    REPLACE(ops, tag_eager_short);
    REPLACE(ops, tag_eager_bcopy);
    REPLACE(ops, tag_eager_zcopy);
    REPLACE(ops, atomic_cswap32);
    REPLACE(ops, atomic32_post);
    REPLACE(ops, atomic32_fetch);
    REPLACE(ops, atomic_cswap64);
    REPLACE(ops, atomic64_post);
    REPLACE(ops, atomic64_fetch);
    ops->iface_close = close_interface;
}

static void watch(uct_iface_h iface, const char *transport, const char *device)
{
    sonde_ucx_channel channel = sonde_ucx_channel_of(transport, device);
    struct interface *interface =
        channel && !iface->ops.iface_reject ? sonde_pages_alloc(sizeof *interface) : NULL;
    if (!interface) {
        sonde_store_note("UCX's transport %s on %s could not be measured", transport, device);
        return;
    }
    interface->channel = channel;
    interface->real = iface->ops;
    iface->ops.iface_reject = (uct_iface_reject_func_t)interface;
    replace_operations(&iface->ops, transport);
}

/* Others are stubs, in whose parameters something else lies where the names would be. */
static bool opens_device(const uct_iface_params_t *params)
{
    return params->field_mask & UCT_IFACE_PARAM_FIELD_OPEN_MODE &&
           params->open_mode & UCT_IFACE_OPEN_MODE_DEVICE &&
           params->field_mask & UCT_IFACE_PARAM_FIELD_DEVICE;
}

SONDE_EXPORT ucs_status_t uct_iface_open(uct_md_h md, uct_worker_h worker,
                                         const uct_iface_params_t *params,
                                         const uct_iface_config_t *config, uct_iface_h *iface_p)
{
    uintptr_t caller = SONDE_UCX_CALLER();
    __typeof__(&uct_iface_open) real = SONDE_UCX_REAL(uct_iface_open, caller);
    ucs_status_t status = real ? real(md, worker, params, config, iface_p) : UCS_ERR_UNSUPPORTED;
    struct sonde_visit visit;
    if (status == UCS_OK && sonde_ucx_enter(&visit, caller)) {
        if (opens_device(params))
            watch(*iface_p, params->mode.device.tl_name, params->mode.device.dev_name);
        sonde_visit_end(visit);
    }
    return status;
}

/* The table of an unknown UCX must not even be read. */
static bool is_watched(uct_iface_h iface, uintptr_t caller)
{
    struct sonde_visit visit;
    if (!sonde_ucx_enter(&visit, caller))
        return false;
    sonde_visit_end(visit);
    return iface->ops.iface_close == close_interface;
}

SONDE_EXPORT ucs_status_t uct_iface_set_am_handler(uct_iface_h iface, uint8_t id,
                                                   uct_am_callback_t cb, void *arg, uint32_t flags)
{
    uintptr_t caller = SONDE_UCX_CALLER();
    __typeof__(&uct_iface_set_am_handler) real = SONDE_UCX_REAL(uct_iface_set_am_handler, caller);
    if (!real)
        return UCS_ERR_UNSUPPORTED;
    if (!cb || id >= UCT_AM_ID_MAX || !is_watched(iface, caller))
        return real(iface, id, cb, arg, flags);
    struct interface *interface = interface_of(iface);
    struct handler *handler = &interface->handlers[id];
    struct handler before = *handler;
    *handler = (struct handler){cb, arg, interface->channel};
    ucs_status_t status = real(iface, id, receive, handler, flags);
    if (status != UCS_OK)
        *handler = before;
    return status;
}
