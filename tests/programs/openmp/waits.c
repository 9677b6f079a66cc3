/* Cases whose times have known lower bounds, and rare constructs. The argument names one. */
#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void rest(long milliseconds)
{
    nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static __attribute__((noinline)) void compute(double seconds)
{
    volatile double sum = 0;
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
        for (int i = 0; i < 200000; i++)
            sum += i;
    }
}

/* The worker waits 0.1 s in the closing barrier, and then idles for 0.2 s. */
static __attribute__((noinline)) void uneven(void)
{
    atomic_int done = 0;
#pragma omp parallel num_threads(2) /* uneven */
    if (omp_get_thread_num() == 0) {
        while (!done)
            rest(1);
        rest(100);
    } else {
        done = 1;
    }
    rest(200);
}

static void twice(void)
{
    uneven();
    uneven();
}

static void killed(void)
{
    uneven();
#pragma omp parallel num_threads(2) /* fatal */
    {
        rest(200);
#pragma omp barrier
#pragma omp critical
        raise(SIGKILL);
    }
    abort();
}

/* The worker can run the task only from within the closing barrier. */
static void task_in_barrier(void)
{
    atomic_int done = 0;
#pragma omp parallel num_threads(2) /* lender */
    if (omp_get_thread_num() == 0) {
#pragma omp task shared(done) /* slow task */
        {
            rest(300);
            done = 1;
        }
        while (!done)
            rest(1);
    }
}

static void racing(void)
{
    atomic_int tasks = 0;
    for (int i = 0; i < 500; i++) {
#pragma omp parallel num_threads(3) /* racing */
#pragma omp task shared(tasks)
        tasks++;
    }
    printf("%d\n", tasks);
}

static void locks(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest;
    atomic_int asking = 0;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
    for (int i = 0; i < 100; i++)
        omp_set_nest_lock(&nest);
    printf("depth %d\n", omp_test_nest_lock(&nest));
    omp_set_lock(&lock);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        while (!asking)
            rest(1);
        rest(300);
        omp_unset_lock(&lock);
    } else {
        printf("test %d\n", omp_test_lock(&lock));
        asking = 1;
        omp_set_lock(&lock);
        omp_unset_lock(&lock);
    }
}

static __attribute__((noinline)) void busy(void)
{
#pragma omp parallel for num_threads(2) /* busy */
    for (int i = 0; i < 2; i++)
        compute(0.2);
    compute(0.2);
}

static long fibonacci(int n)
{
    long a = 0, b = 0;
    if (n < 2)
        return n;
#pragma omp task shared(a) /* first half */
    a = fibonacci(n - 1);
#pragma omp task shared(b) /* second half */
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static long chain(int n)
{
    long length = 0;
    if (n == 0)
        return 0;
#pragma omp task shared(length) /* link */
    length = chain(n - 1);
#pragma omp taskwait
    return length + 1;
}

static void recursion(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    printf("%ld %ld\n", fibonacci(15), chain(200));
}

static __attribute__((noinline)) void cancelled(void)
{
    atomic_int after = 0;
#pragma omp parallel num_threads(3) /* cancelled */
    {
#pragma omp for schedule(monotonic : dynamic)
        for (int i = 0; i < 1000; i++) {
#pragma omp cancel for
        }
        if (omp_get_thread_num() == 1) {
#pragma omp cancel parallel
        }
#pragma omp barrier
        after++;
    }
    printf("after the cancellation %d\n", after);
}

static __attribute__((noinline)) void reductions(void)
{
    long sum = 0, by_tasks = 0;
    int copied = 0;
#pragma omp parallel num_threads(3) reduction(task, + : by_tasks) firstprivate(copied) /* reducing */
    {
#pragma omp task in_reduction(+ : by_tasks)
        by_tasks += 5;
#pragma omp single copyprivate(copied)
        copied = 2;
#pragma omp for reduction(+ : sum)
        for (int i = 0; i < 10; i++)
            sum += copied;
    }
    printf("%ld %ld\n", sum, by_tasks);
}

static __attribute__((noinline)) void doacross(void)
{
    int steps[20] = {0};
#pragma omp parallel for ordered(1) num_threads(3) schedule(dynamic) /* doacross */
    for (int i = 1; i < 20; i++) {
#pragma omp ordered depend(sink : i - 1)
        steps[i] = steps[i - 1] + 1;
#pragma omp ordered depend(source)
    }
    printf("%d\n", steps[19]);
}

static __attribute__((noinline)) void league(void)
{
    int members = 0;
#pragma omp teams num_teams(2) thread_limit(1) reduction(+ : members)
#pragma omp parallel reduction(+ : members) /* in a league */
    members++;
    printf("%d\n", members);
}

static __attribute__((noinline)) void forked(void)
{
    fflush(stdout);
    if (fork() == 0) {
#pragma omp parallel num_threads(1)
#pragma omp critical
        puts("child");
        exit(0);
    }
    wait(NULL);
}

static void rare(void)
{
    for (int i = 0; i < 3; i++) {
        reductions();
        doacross();
        league();
    }
    forked();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"twice", twice},   {"killed", killed},       {"task", task_in_barrier},
                 {"locks", locks},   {"recursion", recursion}, {"busy", busy},
                 {"racing", racing}, {"rare", rare},           {"cancel", cancelled}};
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
