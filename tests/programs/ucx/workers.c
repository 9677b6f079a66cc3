/* A plugin that uses UCP without MPI. Each of its threads has a worker, and sends itself messages
 * of 8 bytes through one endpoint after another. With the word "untidy" it ends no worker. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucp/api/ucp.h>
#include <unistd.h>

enum {
    THREADS = 4,
    ENDPOINTS = 50,
    MESSAGES = 200
};

static ucp_context_h context;
static int is_tidy;

static void check(ucs_status_t status)
{
    if (status != UCS_OK)
        abort();
}

static void await(ucp_worker_h worker, ucs_status_ptr_t request)
{
    if (!UCS_PTR_IS_PTR(request)) {
        check(UCS_PTR_STATUS(request));
        return;
    }
    while (ucp_request_check_status(request) == UCS_INPROGRESS)
        ucp_worker_progress(worker);
    ucp_request_free(request);
}

static size_t use_endpoint(ucp_worker_h worker, const ucp_address_t *address)
{
    const ucp_request_param_t plain = {0};
    ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = address};
    ucp_ep_h ep;
    size_t sum = 0;
    check(ucp_ep_create(worker, &params, &ep));
    for (uint64_t sent = 0, received = 0; sent < MESSAGES; sent++) {
        await(worker, ucp_tag_send_nbx(ep, &sent, sizeof sent, 1, &plain));
        await(worker, ucp_tag_recv_nbx(worker, &received, sizeof received, 1, UINT64_MAX, &plain));
        sum += received;
    }
    await(worker, ucp_ep_close_nbx(ep, &plain));
    return sum;
}

static void *work(void *sum)
{
    ucp_worker_h worker;
    ucp_worker_attr_t attributes = {.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS};
    check(ucp_worker_create(context, &(ucp_worker_params_t){0}, &worker));
    check(ucp_worker_query(worker, &attributes));
    for (int i = 0; i < ENDPOINTS; i++)
        *(size_t *)sum += use_endpoint(worker, attributes.address);
    ucp_worker_release_address(worker, attributes.address);
    if (is_tidy)
        ucp_worker_destroy(worker);
    return NULL;
}

void run(const char *manner)
{
    ucp_params_t params = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED,
        .features = UCP_FEATURE_TAG,
        .mt_workers_shared = 1,
    };
    pthread_t threads[THREADS];
    size_t sums[THREADS] = {0};
    is_tidy = strcmp(manner, "untidy") != 0;
    check(ucp_init(&params, NULL, &context));
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &sums[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    for (int i = 0; i < THREADS; i++)
        printf("%zu\n", sums[i]);
    if (is_tidy)
        ucp_cleanup(context);
}
