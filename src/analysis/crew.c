#include "analysis/crew.h"

#include <sched.h>
#include <signal.h>

enum {
    TASKS_WORTH_A_THREAD = 4,
    STACK_BYTES = 1 << 20 /* the default would count against a limit on address space */
};

size_t sonde_crew_size(void)
{
    cpu_set_t allowed;
    /* This fails where there are more CPUs than the set holds. */
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return SONDE_LARGEST_CREW;
    size_t cores = (size_t)CPU_COUNT(&allowed);
    return cores < SONDE_LARGEST_CREW ? cores : SONDE_LARGEST_CREW;
}

static void *work(void *context)
{
    struct sonde_crew *crew = context;
    for (size_t index = 0; (index = atomic_fetch_add(&crew->next, 1)) < crew->count;)
        crew->task(crew->context, index);
    return NULL;
}

/* Helpers take no signal, which the command expects in its first thread. */
static void add_helpers(struct sonde_crew *crew, size_t count)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t before;
    if (pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (crew->helper_count < count &&
           pthread_create(&crew->helpers[crew->helper_count], &attributes, work, crew) == 0)
        crew->helper_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

void sonde_crew_start(struct sonde_crew *crew, sonde_task *task, void *context, size_t count)
{
    *crew = (struct sonde_crew){.task = task, .context = context, .count = count};
    size_t threads = count / TASKS_WORTH_A_THREAD;
    size_t cores = threads > 1 ? sonde_crew_size() : 1;
    if (cores > 1)
        add_helpers(crew, (threads < cores ? threads : cores) - 1);
}

void sonde_crew_finish(struct sonde_crew *crew)
{
    work(crew);
    while (crew->helper_count)
        pthread_join(crew->helpers[--crew->helper_count], NULL);
}

void sonde_crew_run(sonde_task *task, void *context, size_t count)
{
    struct sonde_crew crew;
    sonde_crew_start(&crew, task, context, count);
    sonde_crew_finish(&crew);
}
