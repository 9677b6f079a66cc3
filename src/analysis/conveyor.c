#include "analysis/conveyor.h"

#include "base/alloc.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_THREADS = 16,
    ITEMS_PER_THREAD = 4,
    ITEMS_WORTH_A_THREAD = 4,
    MOST_BYTES = 64 << 20,
    STACK_BYTES = 1 << 20 /* the default would count against a limit on address space */
};

struct place {
    size_t bytes;
    bool prepared;
};

/* Item N lies at N modulo `capacity`. */
struct sonde_conveyor {
    sonde_stage *prepare, *finish;
    void *context;
    char *items;
    struct place *places;
    size_t item_size, capacity;

    /* Only the adding thread uses these. */
    size_t finished, bytes;
    pthread_t helpers[MOST_THREADS];
    size_t helper_count, most_helpers;

    pthread_mutex_t lock; /* for all below, and for `prepared` */
    pthread_cond_t has_work, has_result;
    size_t added, begun;
    bool closed;
};

static size_t usable_cores(void)
{
    cpu_set_t allowed;
    /* This fails where there are more CPUs than the set holds. */
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return MOST_THREADS;
    size_t cores = (size_t)CPU_COUNT(&allowed);
    return cores < MOST_THREADS ? cores : MOST_THREADS;
}

static void *item_at(const struct sonde_conveyor *conveyor, size_t number)
{
    return conveyor->items + number % conveyor->capacity * conveyor->item_size;
}

static struct place *place_at(const struct sonde_conveyor *conveyor, size_t number)
{
    return &conveyor->places[number % conveyor->capacity];
}

/* With the lock held: prepares an item, or if all are begun, waits for `event`. */
static void prepare_or_wait(struct sonde_conveyor *conveyor, pthread_cond_t *event)
{
    if (conveyor->begun == conveyor->added) {
        pthread_cond_wait(event, &conveyor->lock);
        return;
    }
    size_t number = conveyor->begun++;
    pthread_mutex_unlock(&conveyor->lock);
    conveyor->prepare(conveyor->context, item_at(conveyor, number));
    pthread_mutex_lock(&conveyor->lock);
    place_at(conveyor, number)->prepared = true;
    pthread_cond_signal(&conveyor->has_result);
}

static void *help(void *context)
{
    struct sonde_conveyor *conveyor = context;
    pthread_mutex_lock(&conveyor->lock);
    while (!conveyor->closed)
        prepare_or_wait(conveyor, &conveyor->has_work);
    pthread_mutex_unlock(&conveyor->lock);
    return NULL;
}

/* Helpers take no signal, which the command expects in its first thread. */
static bool start_helper(struct sonde_conveyor *conveyor, pthread_t *helper)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t before;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(helper, &attributes, help, conveyor) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

static void add_helper_if_worth_it(struct sonde_conveyor *conveyor)
{
    size_t threads = conveyor->helper_count + 1;
    if (conveyor->helper_count == conveyor->most_helpers ||
        conveyor->added < (threads + 1) * ITEMS_WORTH_A_THREAD)
        return;
    if (start_helper(conveyor, &conveyor->helpers[conveyor->helper_count]))
        conveyor->helper_count++;
    else
        conveyor->most_helpers = conveyor->helper_count;
}

static void finish_oldest(struct sonde_conveyor *conveyor)
{
    struct place *place = place_at(conveyor, conveyor->finished);
    pthread_mutex_lock(&conveyor->lock);
    while (!place->prepared)
        prepare_or_wait(conveyor, &conveyor->has_result);
    pthread_mutex_unlock(&conveyor->lock);
    conveyor->finish(conveyor->context, item_at(conveyor, conveyor->finished++));
    conveyor->bytes -= place->bytes;
}

struct sonde_conveyor *sonde_conveyor_open(size_t item_size, sonde_stage *prepare,
                                           sonde_stage *finish, void *context)
{
    size_t cores = usable_cores();
    size_t capacity = cores * ITEMS_PER_THREAD;
    struct sonde_conveyor *conveyor = sonde_calloc(1, sizeof *conveyor);
    *conveyor = (struct sonde_conveyor){.prepare = prepare,
                                        .finish = finish,
                                        .context = context,
                                        .items = sonde_calloc(capacity, item_size),
                                        .places = sonde_calloc(capacity, sizeof(struct place)),
                                        .item_size = item_size,
                                        .capacity = capacity,
                                        .most_helpers = cores - 1,
                                        .lock = PTHREAD_MUTEX_INITIALIZER,
                                        .has_work = PTHREAD_COND_INITIALIZER,
                                        .has_result = PTHREAD_COND_INITIALIZER};
    return conveyor;
}

void sonde_conveyor_add(struct sonde_conveyor *conveyor, const void *item, size_t bytes)
{
    memcpy(item_at(conveyor, conveyor->added), item, conveyor->item_size);
    *place_at(conveyor, conveyor->added) = (struct place){.bytes = bytes};
    conveyor->bytes += bytes;
    pthread_mutex_lock(&conveyor->lock);
    conveyor->added++;
    pthread_cond_signal(&conveyor->has_work);
    pthread_mutex_unlock(&conveyor->lock);
    add_helper_if_worth_it(conveyor);
    while (conveyor->added - conveyor->finished == conveyor->capacity ||
           conveyor->bytes > MOST_BYTES)
        finish_oldest(conveyor);
}

void sonde_conveyor_drain(struct sonde_conveyor *conveyor)
{
    while (conveyor->finished < conveyor->added)
        finish_oldest(conveyor);
}

void sonde_conveyor_close(struct sonde_conveyor *conveyor)
{
    sonde_conveyor_drain(conveyor);
    pthread_mutex_lock(&conveyor->lock);
    conveyor->closed = true;
    pthread_cond_broadcast(&conveyor->has_work);
    pthread_mutex_unlock(&conveyor->lock);
    while (conveyor->helper_count)
        pthread_join(conveyor->helpers[--conveyor->helper_count], NULL);
    pthread_cond_destroy(&conveyor->has_result);
    pthread_cond_destroy(&conveyor->has_work);
    pthread_mutex_destroy(&conveyor->lock);
    free(conveyor->places);
    free(conveyor->items);
    free(conveyor);
}
