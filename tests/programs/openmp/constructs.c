/* Every construct, in teams of three. The tests find each by the comment on its line. */
#include <omp.h>
#include <stdio.h>

enum {
    ROUNDS = 5,
    COUNT = 60
};

static long total;

static void add(long value)
{
    __atomic_fetch_add(&total, value, __ATOMIC_RELAXED);
}

static __attribute__((noinline)) void loops(void)
{
#pragma omp parallel num_threads(3) /* loops */
    {
#pragma omp for schedule(dynamic) /* dynamic loop */
        for (int i = 0; i < COUNT; i++)
            add(i);
#pragma omp for schedule(guided) nowait /* guided loop */
        for (unsigned long long i = 0; i < COUNT; i++)
            add((long)i);
#pragma omp barrier
#pragma omp for schedule(runtime) ordered /* ordered loop */
        for (int i = 0; i < COUNT; i++) {
#pragma omp ordered
            add(i);
        }
#pragma omp critical
        add(1);
#pragma omp critical(named)
        add(2);
    }
    add(1);
}

static __attribute__((noinline)) void parts(void)
{
#pragma omp parallel num_threads(3) /* parts */
    {
#pragma omp sections /* two sections */
        {
#pragma omp section
            add(3);
#pragma omp section
            add(4);
        }
#pragma omp single /* one single */
        add(5);
        add(6);
    }
    add(1);
}

static __attribute__((noinline)) void combined(void)
{
#pragma omp parallel for schedule(dynamic, 2) num_threads(3) /* combined */
    for (int i = 0; i < COUNT; i++)
        add(i);
    add(1);
}

static __attribute__((noinline)) void tasks(void)
{
#pragma omp parallel num_threads(3) /* with tasks */
    if (omp_get_thread_num() == 1) {
        for (int i = 0; i < 7; i++) {
#pragma omp task firstprivate(i) /* seven tasks */
            add(i);
        }
#pragma omp taskwait
#pragma omp taskgroup
        {
#pragma omp task if (0) /* undeferred task */
            add(8);
            add(1);
        }
#pragma omp taskloop num_tasks(4)
        for (int i = 0; i < COUNT; i++)
            add(i);
#pragma omp task untied /* last task */
        add(9);
        add(1);
    }
    add(1);
}

static __attribute__((noinline)) void nested(void)
{
#pragma omp parallel num_threads(2) /* outer */
    {
#pragma omp parallel num_threads(3) /* inner */
        add(10);
        add(1);
    }
    add(1);
}

static __attribute__((noinline)) void alone(int wanted)
{
    (void)wanted;                /* only the directive reads it */
#pragma omp parallel if (wanted) /* alone */
    {
#pragma omp critical(alone)
        add(11);
    }
    add(1);
}

int main(int argc, char **argv)
{
    (void)argv;
    omp_set_max_active_levels(2);
    for (int round = 0; round < ROUNDS; round++) {
        loops();
        parts();
        combined();
        tasks();
        nested();
        alone(argc > 1);
    }
    printf("%ld\n", total);
    return 0;
}
