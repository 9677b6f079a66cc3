/* A mutex that nobody else wants. With an argument, the process has a second, sleeping thread, so
 * that the C library uses atomic instructions. */
#include "rounds.h"

#include <pthread.h>
#include <unistd.h>

enum {
    PAIRS = 200000
};

static void *sleep_forever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static int run_round(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    for (int i = 0; i < PAIRS; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
    return PAIRS;
}

int main(int argc, char **argv)
{
    (void)argv;
    pthread_t thread;
    if (argc > 1 && pthread_create(&thread, NULL, sleep_forever, NULL) != 0)
        return 1;
    serve_rounds(run_round);
    return 0;
}
