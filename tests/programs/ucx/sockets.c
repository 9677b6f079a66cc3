/* Connects through socket addresses on loopback: to its own listener, to a port of its own where
 * nobody listens, and once without waiting for the answer. Then it connects to a worker that ends.
 */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucp/api/ucp.h>

static ucp_worker_h worker;
static ucp_ep_h accepted;
static int failures;

static void note_failure(void *unused, ucp_ep_h ep, ucs_status_t status)
{
    failures++;
}

static ucp_ep_h create(ucp_ep_params_t params)
{
    ucp_ep_h ep;
    params.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLER | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE;
    params.err_handler.cb = note_failure;
    params.err_mode = UCP_ERR_HANDLING_MODE_PEER;
    if (ucp_ep_create(worker, &params, &ep) != UCS_OK)
        abort();
    return ep;
}

static void accept_request(ucp_conn_request_h request, void *unused)
{
    accepted = create(
        (ucp_ep_params_t){.field_mask = UCP_EP_PARAM_FIELD_CONN_REQUEST, .conn_request = request});
}

static ucp_ep_h connect_to(const void *address)
{
    return create((ucp_ep_params_t){
        .field_mask = UCP_EP_PARAM_FIELD_FLAGS | UCP_EP_PARAM_FIELD_SOCK_ADDR,
        .flags = UCP_EP_PARAMS_FLAGS_CLIENT_SERVER,
        .sockaddr = {address, sizeof(struct sockaddr_in)},
    });
}

static void await(ucs_status_ptr_t request)
{
    if (!UCS_PTR_IS_PTR(request))
        return;
    while (ucp_request_check_status(request) == UCS_INPROGRESS)
        ucp_worker_progress(worker);
    ucp_request_free(request);
}

static void drop(ucp_ep_h ep)
{
    await(ucp_ep_close_nbx(ep, &(ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                                      .flags = UCP_EP_CLOSE_FLAG_FORCE}));
}

static void fail_to_connect(struct sockaddr_in address)
{
    socklen_t size = sizeof address;
    int deaf = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(deaf, (void *)&address, size) != 0 || getsockname(deaf, (void *)&address, &size) != 0)
        abort();
    ucp_ep_h refused = connect_to(&address);
    while (!failures)
        ucp_worker_progress(worker);
    drop(refused);
    drop(connect_to(&address));
}

static void talk(struct sockaddr_in address)
{
    const ucp_request_param_t plain = {0};
    ucp_listener_h listener;
    ucp_listener_attr_t bound = {.field_mask = UCP_LISTENER_ATTR_FIELD_SOCKADDR};
    ucp_listener_params_t params = {
        .field_mask = UCP_LISTENER_PARAM_FIELD_SOCK_ADDR | UCP_LISTENER_PARAM_FIELD_CONN_HANDLER,
        .sockaddr = {(void *)&address, sizeof address},
        .conn_handler.cb = accept_request,
    };
    if (ucp_listener_create(worker, &params, &listener) || ucp_listener_query(listener, &bound))
        abort();
    char text[6] = "";
    ucp_ep_h client = connect_to(&bound.sockaddr);
    await(ucp_tag_send_nbx(client, "hello", sizeof text, 1, &plain));
    await(ucp_tag_recv_nbx(worker, text, sizeof text, 1, UINT64_MAX, &plain));
    puts(text);
    drop(client);
    drop(accepted);
    ucp_listener_destroy(listener);
}

static void lose_a_peer(ucp_context_h context)
{
    ucp_worker_h peer;
    ucp_worker_attr_t attributes = {.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS};
    if (ucp_worker_create(context, &(ucp_worker_params_t){0}, &peer) ||
        ucp_worker_query(peer, &attributes))
        abort();
    ucp_ep_h ep = create((ucp_ep_params_t){.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                           .address = attributes.address});
    ucp_worker_release_address(peer, attributes.address);
    ucp_worker_destroy(peer);
    for (failures = 0; !failures; ucp_worker_progress(worker))
        await(ucp_tag_send_nbx(ep, "", 1, 1, &(ucp_request_param_t){0}));
    drop(ep);
}

int main(void)
{
    ucp_context_h context;
    ucp_params_t params = {.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_TAG};
    if (ucp_init(&params, NULL, &context) ||
        ucp_worker_create(context, &(ucp_worker_params_t){0}, &worker))
        abort();
    struct sockaddr_in loopback = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    fail_to_connect(loopback);
    talk(loopback);
    lose_a_peer(context);
    ucp_worker_destroy(worker);
    ucp_cleanup(context);
    return 0;
}
