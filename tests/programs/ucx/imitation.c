/* Stands for a UCX of version 1.MINOR with one transport, which has every operation and refuses
 * every other call. No real transport without special hardware has them all. */
#include <stdlib.h>
#include <ucp/api/ucp.h>
#include <uct/api/uct.h>

#ifndef MINOR
#define MINOR 13
#endif

struct interface {
    uct_iface_t base;
    uct_am_callback_t callback;
    void *argument;
};

void ucp_get_version(unsigned *major_version, unsigned *minor_version, unsigned *release_number)
{
    *major_version = 1;
    *minor_version = MINOR;
    *release_number = 0;
}

static ssize_t answer(ssize_t result)
{
    static unsigned calls;
    return calls++ % 2 ? result : UCS_ERR_NO_RESOURCE;
}

static ucs_status_t operate(void)
{
    return (ucs_status_t)answer(UCS_INPROGRESS);
}

static ssize_t pack(void)
{
    return answer(MINOR);
}

static unsigned progress(uct_iface_h iface)
{
    struct interface *interface = (struct interface *)iface;
    return interface->callback(interface->argument, "hello", 5, 0) == UCS_OK;
}

static void close_interface(uct_iface_h iface)
{
    free(iface);
}

ucs_status_t uct_iface_open(uct_md_h md, uct_worker_h worker, const uct_iface_params_t *params,
                            const uct_iface_config_t *config, uct_iface_h *iface_p)
{
    struct interface *interface = calloc(1, sizeof *interface);
    uct_iface_ops_t *ops = &interface->base.ops;
    for (void **slot = (void **)ops; slot <= (void **)&ops->ep_tag_eager_zcopy; slot++)
        *slot = (void *)operate;
    ops->ep_am_bcopy = (uct_ep_am_bcopy_func_t)pack;
    ops->ep_put_bcopy = (uct_ep_put_bcopy_func_t)pack;
    ops->ep_tag_eager_bcopy = (uct_ep_tag_eager_bcopy_func_t)pack;
    ops->iface_progress = progress;
    ops->iface_close = close_interface;
    *iface_p = &interface->base;
    return UCS_OK;
}

ucs_status_t uct_iface_set_am_handler(uct_iface_h iface, uint8_t id, uct_am_callback_t cb,
                                      void *arg, uint32_t flags)
{
    if (flags)
        return UCS_ERR_INVALID_PARAM;
    ((struct interface *)iface)->callback = cb;
    ((struct interface *)iface)->argument = arg;
    return UCS_OK;
}
