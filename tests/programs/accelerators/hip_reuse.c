/* Another thread is given a block's address before its free has returned, and keeps it. */
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <pthread.h>

extern void (*while_freeing)(void);

static void *allocate(void *unused)
{
    (void)unused;
    void *block = NULL;
    hipMalloc(&block, 1000);
    return block;
}

static void allocate_on_another_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, allocate, NULL);
    pthread_join(thread, NULL);
}

int main(void)
{
    while_freeing = allocate_on_another_thread;
    hipFree(allocate(NULL));
    allocate(NULL);
}
