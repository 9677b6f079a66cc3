/* Every form of NVTX's ranges. With an argument, one of that name ends on another thread. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>

static void *end_range(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

static void in_domain(const char *name)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA(name);
    nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
    event.message.registered = nvtxDomainRegisterStringA(domain, "registered");
    nvtxDomainRangePushEx(domain, &event);
    nvtxDomainRangePop(domain);
}

int main(int argc, char **argv)
{
    printf("level %d\n", nvtxRangePushA("outer"));
    for (int i = 0; i < 3; i++) {
        nvtxRangePushW(L"größe€");
        nvtxRangePop();
    }
    in_domain("solver");
    in_domain("NCCL");
    nvtxRangePop();
    nvtxRangePop(); /* one too many */

    nvtxRangeId_t first = nvtxRangeStartA("first");
    nvtxRangeId_t second = nvtxRangeStartA("second");
    nvtxRangeEnd(second);
    nvtxRangeEnd(first);
    if (argc == 1)
        return 0;
    nvtxRangeId_t handed = nvtxRangeStartA(argv[1]);
    pthread_t thread;
    pthread_create(&thread, NULL, end_range, &handed);
    pthread_join(thread, NULL);
    nvtxRangeEnd(nvtxRangeStartA("after"));
}
