/* A plugin that uses each operation of imitation.c once, on the device that it is given. */
#include <stdio.h>
#include <uct/api/uct.h>

#define RETRY(operation)                                                                           \
    while ((operation) == UCS_ERR_NO_RESOURCE)                                                     \
    refusals++

static int refusals;
static const uct_iov_t iov[] = {{.length = 1000, .count = 3}, {.length = 500, .count = 2}};

static ucs_status_t receive(void *name, void *data, size_t length, unsigned flags)
{
    printf("%s received %.*s\n", (char *)name, (int)length, (char *)data);
    return UCS_OK;
}

static void move_data(uct_ep_h ep)
{
    RETRY(uct_ep_am_short(ep, 1, 0, NULL, 1));
    RETRY(uct_ep_am_short_iov(ep, 1, iov, 1));
    RETRY(uct_ep_am_bcopy(ep, 1, NULL, NULL, 0));
    RETRY(uct_ep_am_zcopy(ep, 1, NULL, 7, iov, 2, 0, NULL));
    RETRY(uct_ep_put_short(ep, NULL, 20, 0, 0));
    RETRY(uct_ep_put_bcopy(ep, NULL, NULL, 0, 0));
    RETRY(uct_ep_put_zcopy(ep, iov, 2, 0, 0, NULL));
    RETRY(uct_ep_get_short(ep, NULL, 300, 0, 0));
    RETRY(uct_ep_get_bcopy(ep, NULL, NULL, 600, 0, 0, NULL));
    RETRY(uct_ep_get_zcopy(ep, iov, 1, 0, 0, NULL));
    RETRY(uct_ep_tag_eager_short(ep, 0, NULL, 40));
    RETRY(uct_ep_tag_eager_bcopy(ep, 0, 0, NULL, NULL, 0));
    RETRY(uct_ep_tag_eager_zcopy(ep, 0, 0, iov + 1, 1, 0, NULL));
}

static void update(uct_ep_h ep)
{
    RETRY(uct_ep_atomic_cswap32(ep, 0, 0, 0, 0, NULL, NULL));
    RETRY(uct_ep_atomic_cswap64(ep, 0, 0, 0, 0, NULL, NULL));
    RETRY(uct_ep_atomic32_post(ep, UCT_ATOMIC_OP_ADD, 0, 0, 0));
    RETRY(uct_ep_atomic64_post(ep, UCT_ATOMIC_OP_ADD, 0, 0, 0));
    RETRY(uct_ep_atomic32_fetch(ep, UCT_ATOMIC_OP_ADD, 0, NULL, 0, 0, NULL));
    RETRY(uct_ep_atomic64_fetch(ep, UCT_ATOMIC_OP_ADD, 0, NULL, 0, 0, NULL));
}

void run(const char *device)
{
    uct_iface_params_t params = {
        .field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE,
        .open_mode = UCT_IFACE_OPEN_MODE_DEVICE,
        .mode.device = {"imitation", device},
    };
    uct_ep_t ep;
    uct_iface_open(NULL, NULL, &params, NULL, &ep.iface);
    uct_iface_set_am_handler(ep.iface, 1, receive, "the right handler", 0);
    uct_iface_set_am_handler(ep.iface, 1, receive, "a refused handler", UCT_CB_FLAG_ASYNC);
    move_data(&ep);
    update(&ep);
    uct_iface_progress(ep.iface);
    printf("%d refusals\n", refusals);
    ep.iface->ops.iface_close(ep.iface);
}
