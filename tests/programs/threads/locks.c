/* Makes threads and waits in every way that sonde measures. Each case checks itself. */
#include "common.h"

#include <fcntl.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <threads.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_spinlock_t spin;
static pthread_barrier_t barrier;
static sem_t semaphore;
static mtx_t c11_mutex;
static cnd_t c11_condition;
static atomic_int waiter;

static void prepare(void)
{
    pthread_spin_init(&spin, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    sem_init(&semaphore, 0, 0);
    mtx_init(&c11_mutex, mtx_timed);
    cnd_init(&c11_condition);
}

static const struct timespec *in_ms(clockid_t clock, long ms)
{
    static _Thread_local struct timespec time;
    clock_gettime(clock, &time);
    long ns = time.tv_nsec + ms * 1000000;
    time = (struct timespec){time.tv_sec + ns / 1000000000, ns % 1000000000};
    return &time;
}

static char state_of(int tid)
{
    char text[512] = "";
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", tid);
    int fd = open(text, O_RDONLY);
    CHECK(read(fd, text, sizeof text - 1) > 0);
    close(fd);
    return strrchr(text, ')')[2];
}

/* Returns once the thread that set `waiter` has been asleep for 50 ms. */
static void let_it_wait(void)
{
    while (!waiter || state_of(waiter) != 'S')
        usleep(1000);
    waiter = 0;
    usleep(50000);
}

FRAME void *contend(void *read_lock)
{
    waiter = gettid();
    CHECK(pthread_mutex_lock(&mutex) == 0);
    waiter = gettid();
    CHECK(pthread_cond_wait(&condition, &mutex) == 0);
    waiter = gettid();
    CHECK(pthread_rwlock_rdlock(&rwlock) == 0);
    waiter = gettid();
    CHECK(pthread_rwlock_wrlock(read_lock) == 0);
    waiter = gettid();
    errno = 4242;
    CHECK(sem_wait(&semaphore) == 0 && errno != EAGAIN && errno != EINTR);
    waiter = gettid();
    CHECK(mtx_lock(&c11_mutex) == thrd_success);
    waiter = gettid();
    CHECK(cnd_wait(&c11_condition, &c11_mutex) == thrd_success);
    waiter = gettid();
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void contended(void)
{
    pthread_rwlock_t read_lock = PTHREAD_RWLOCK_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    pthread_rwlock_rdlock(&read_lock);
    mtx_lock(&c11_mutex);
    pthread_t thread = spawn(contend, &read_lock);
    let_it_wait(), pthread_mutex_unlock(&mutex);
    let_it_wait(), pthread_cond_signal(&condition);
    let_it_wait(), pthread_rwlock_unlock(&rwlock);
    let_it_wait(), pthread_rwlock_unlock(&read_lock);
    let_it_wait(), sem_post(&semaphore);
    let_it_wait(), mtx_unlock(&c11_mutex);
    let_it_wait(), cnd_signal(&c11_condition);
    let_it_wait(), pthread_barrier_wait(&barrier);
    join(thread);
}

FRAME void *time_out(void *unused)
{
    const clockid_t real = CLOCK_REALTIME, steady = CLOCK_MONOTONIC;
    CHECK(pthread_mutex_timedlock(&mutex, in_ms(real, 10)) == ETIMEDOUT);
    CHECK(pthread_mutex_clocklock(&mutex, steady, in_ms(steady, 10)) == ETIMEDOUT);
    CHECK(pthread_rwlock_timedrdlock(&rwlock, in_ms(real, 10)) == ETIMEDOUT);
    CHECK(pthread_rwlock_timedwrlock(&rwlock, in_ms(real, 10)) == ETIMEDOUT);
    CHECK(pthread_rwlock_clockrdlock(&rwlock, steady, in_ms(steady, 10)) == ETIMEDOUT);
    CHECK(pthread_rwlock_clockwrlock(&rwlock, steady, in_ms(steady, 10)) == ETIMEDOUT);
    CHECK(sem_timedwait(&semaphore, in_ms(real, 10)) == -1 && errno == ETIMEDOUT);
    CHECK(sem_clockwait(&semaphore, steady, in_ms(steady, 10)) == -1 && errno == ETIMEDOUT);
    CHECK(mtx_timedlock(&c11_mutex, in_ms(real, 10)) == thrd_timedout);

    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&own);
    CHECK(pthread_cond_timedwait(&condition, &own, in_ms(real, 10)) == ETIMEDOUT);
    CHECK(pthread_cond_clockwait(&condition, &own, steady, in_ms(steady, 10)) == ETIMEDOUT);
    mtx_t c11_own;
    mtx_init(&c11_own, mtx_plain);
    mtx_lock(&c11_own);
    CHECK(cnd_timedwait(&c11_condition, &c11_own, in_ms(real, 10)) == thrd_timedout);
    return unused;
}

static void *sleep_forever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void timeouts(void)
{
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    mtx_lock(&c11_mutex);
    join(spawn(time_out, NULL));
    pthread_t sleeper = spawn(sleep_forever, NULL);
    CHECK(pthread_timedjoin_np(sleeper, NULL, in_ms(CLOCK_REALTIME, 10)) == ETIMEDOUT);
    CHECK(pthread_clockjoin_np(sleeper, NULL, CLOCK_MONOTONIC, in_ms(CLOCK_MONOTONIC, 10)) ==
          ETIMEDOUT);
}

static void *lock_freely(void *unused)
{
    errno = 4242;
    for (int i = 0; i < 1000; i++) {
        CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
        CHECK(pthread_rwlock_rdlock(&rwlock) == 0 && pthread_rwlock_unlock(&rwlock) == 0);
        CHECK(pthread_rwlock_wrlock(&rwlock) == 0 && pthread_rwlock_unlock(&rwlock) == 0);
        CHECK(pthread_spin_lock(&spin) == 0 && pthread_spin_unlock(&spin) == 0);
        CHECK(mtx_lock(&c11_mutex) == thrd_success && mtx_unlock(&c11_mutex) == thrd_success);
        CHECK(sem_post(&semaphore) == 0 && sem_wait(&semaphore) == 0);
    }
    CHECK(errno == 4242);
    return unused;
}

static void uncontended(void)
{
    lock_freely(NULL);
    join(spawn(lock_freely, NULL));
}

static void make_mutex(int type, int robustness)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    CHECK(pthread_mutex_init(&mutex, &attributes) == 0);
}

static void *die_holding(void *unused)
{
    CHECK(pthread_mutex_lock(&mutex) == 0);
    return unused;
}

static void errors(void)
{
    make_mutex(PTHREAD_MUTEX_DEFAULT, PTHREAD_MUTEX_ROBUST);
    join(spawn(die_holding, NULL));
    CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD && pthread_mutex_unlock(&mutex) == 0);
    CHECK(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
    CHECK(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);

    make_mutex(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED);
    CHECK(pthread_mutex_lock(&mutex) == 0);
    CHECK(pthread_mutex_lock(&mutex) == EDEADLK);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
    CHECK(pthread_mutex_unlock(&mutex) == EPERM);

    make_mutex(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED);
    CHECK(pthread_mutex_lock(&mutex) == 0);
    CHECK(pthread_mutex_lock(&mutex) == 0);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
    CHECK(pthread_mutex_unlock(&mutex) == EPERM);

    const struct timespec invalid = {0, -1}, past = {0, 0};
    CHECK(pthread_mutex_clocklock(&mutex, CLOCK_THREAD_CPUTIME_ID, &past) == EINVAL);
    CHECK(pthread_rwlock_timedrdlock(&rwlock, &invalid) == EINVAL);
    CHECK(pthread_rwlock_wrlock(&rwlock) == 0 && pthread_rwlock_rdlock(&rwlock) == EDEADLK);
    CHECK(sem_post(&semaphore) == 0 && sem_timedwait(&semaphore, &invalid) == -1);
    CHECK(errno == EINVAL && pthread_join(pthread_self(), NULL) == EDEADLK);
}

static void unlock(void *locked)
{
    pthread_mutex_unlock(locked);
}

FRAME void *wait_until_cancelled(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(unlock, &mutex);
    waiter = gettid();
    pthread_cond_wait(&condition, &mutex);
    pthread_cleanup_pop(0);
    return unused;
}

static void *take_though_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    sem_wait(&semaphore);
    return unused;
}

static void cancelled(void)
{
    pthread_t thread = spawn(wait_until_cancelled, NULL);
    let_it_wait();
    pthread_cancel(thread);
    CHECK(join(thread) == PTHREAD_CANCELED && pthread_mutex_trylock(&mutex) == 0);
    sem_post(&semaphore);
    CHECK(join(spawn(take_though_cancelled, NULL)) == PTHREAD_CANCELED);
    CHECK(sem_trywait(&semaphore) == 0);
}

static sigjmp_buf escape;

static void jump_out(int number)
{
    siglongjmp(escape, number);
}

FRAME void abandoned_wait(void)
{
    waiter = gettid();
    sem_wait(&semaphore);
}

FRAME void later_wait(void)
{
    CHECK(sem_timedwait(&semaphore, in_ms(CLOCK_REALTIME, 1)) == -1);
}

FRAME void *jump_and_exit(void *unused)
{
    if (!sigsetjmp(escape, 1))
        abandoned_wait();
    later_wait();
    pthread_exit(unused);
}

static void jumped(void)
{
    signal(SIGUSR1, jump_out);
    pthread_t thread = spawn(jump_and_exit, NULL);
    let_it_wait();
    pthread_kill(thread, SIGUSR1);
    join(thread);
}

FRAME int c11_thread(void *unused)
{
    burn(200);
    return unused ? 0 : -7;
}

static void c11(void)
{
    thrd_t thread;
    int result;
    CHECK(thrd_create(&thread, c11_thread, NULL) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success && result == -7);
}

static void *meet(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

static long status_kib(const char *label)
{
    static char text[8192];
    int fd = open("/proc/self/status", O_RDONLY);
    CHECK(read(fd, text, sizeof text - 1) > 0);
    close(fd);
    return strtol(strstr(text, label) + strlen(label), NULL, 10);
}

/* 5100 threads, 300 at once. Memory must not grow after the first of them. */
static void many(void)
{
    pthread_barrier_init(&barrier, NULL, 300);
    long early = 0;
    for (int round = 0; round < 17; round++) {
        pthread_t threads[300];
        for (int i = 0; i < 300; i++)
            threads[i] = spawn(meet, NULL);
        for (int i = 0; i < 300; i++)
            join(threads[i]);
        if (round == 2)
            early = status_kib("VmRSS:");
    }
    CHECK(status_kib("VmRSS:") - early < 16 * 1024);
}

static void *detached_work(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&mutex);
        pthread_cond_timedwait(&condition, &mutex, in_ms(CLOCK_REALTIME, 0));
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

static void detached(void)
{
    pthread_detach(spawn(detached_work, NULL));
    pthread_detach(spawn(detached_work, NULL));
    burn(5);
}

#ifdef __x86_64__
__asm__(".symver old_timedwait, pthread_cond_timedwait@GLIBC_2.2.5\n"
        ".symver old_signal, pthread_cond_signal@GLIBC_2.2.5");
__typeof__(pthread_cond_timedwait) old_timedwait;
__typeof__(pthread_cond_signal) old_signal;

static void *wait_the_old_way(void *unused)
{
    pthread_mutex_lock(&mutex);
    waiter = gettid();
    CHECK(old_timedwait(&condition, &mutex, in_ms(CLOCK_REALTIME, 30000)) == 0);
    return unused;
}

static void old_condition(void)
{
    pthread_t thread = spawn(wait_the_old_way, NULL);
    let_it_wait();
    old_signal(&condition);
    join(thread);
}
#endif

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"contended", contended},
        {"timeouts", timeouts},
        {"uncontended", uncontended},
        {"errors", errors},
        {"cancelled", cancelled},
        {"jumped", jumped},
        {"c11", c11},
        {"many", many},
        {"detached", detached},
#ifdef __x86_64__
        {"old-condition", old_condition},
#endif
        {NULL, NULL},
    };
    prepare();
    return argc == 2 ? run_case(cases, argv) : 2;
}
