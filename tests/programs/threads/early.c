/* A library whose constructor, which runs before sonde's, makes a thread and takes a lock. */
#include "common.h"

static pthread_t thread;

FRAME void *early_thread(void *unused)
{
    burn(200);
    return unused;
}

__attribute__((constructor)) static void begin(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
    thread = spawn(early_thread, NULL);
}

__attribute__((destructor)) static void end(void)
{
    join(thread);
}
