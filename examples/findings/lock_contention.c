/* Two threads fill one histogram, and hold its lock while they compute what to add. */
#include "clock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *fill_histogram(void *unused)
{
    for (int batch = 0; batch < 3; batch++) {
        pthread_mutex_lock(&lock); /* the fault */
        COMPUTE_DURING(0.1);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, fill_histogram, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
