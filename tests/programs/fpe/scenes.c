/* Raises floating-point exceptions, and prints all that a program can see of them. */
#define _GNU_SOURCE
#include <emmintrin.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static volatile double zero = 0, one = 1, huge = 1e308, sink;
static sigjmp_buf back;
static sem_t done;

static void show(const char *what, double value)
{
    printf("%s: %a, flags %#x, traps %#x\n", what, value, fetestexcept(FE_ALL_EXCEPT),
           fegetexcept());
}

static void invalid(int times)
{
    for (int i = 0; i < times; i++)
        sink = zero / zero; /* invalid */
}

static void divide(void)
{
    sink = one / zero; /* division */
}

static void overflow(void)
{
    sink = huge * huge; /* overflow */
}

static void packed(void)
{
    __m128d quotients = _mm_div_pd(_mm_set_pd(one, zero), _mm_set1_pd(zero));
    show("packed", quotients[0] + quotients[1]);
}

static void kinds(void)
{
    overflow();
    show("overflow", sink);
    invalid(7);
    show("invalid", sink + one); /* a quiet NaN raises nothing more */
    divide();
    show("division", sink);
    feclearexcept(FE_ALL_EXCEPT);
    packed();
    show("root", sqrt(-one)); /* root */
}

static void environments(void)
{
    fenv_t saved;
    fesetenv(FE_DFL_ENV);
    divide();
    feholdexcept(&saved);
    overflow();
    show("held", sink);
    fesetenv(&saved);
    fedisableexcept(FE_ALL_EXCEPT);
    invalid(1);
    show("restored", sink);
}

static void *blocked(void *unused)
{
    sigset_t now;
    pthread_sigmask(SIG_BLOCK, NULL, &now);
    invalid(5);
    printf("blocked: %d %d\n", sigismember(&now, SIGFPE), sigismember(&now, SIGTRAP));
    return unused;
}

static void on_timer(union sigval unused)
{
    (void)unused;
    sink = zero / zero;
    sem_post(&done);
}

static void threads(void)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pthread_create(&thread, NULL, blocked, NULL);
    pthread_join(thread, NULL);
    blocked(NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);

    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    sem_init(&done, 0, 0);
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    sem_wait(&done);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    printf("signal %d, code %d\n", number, info->si_code);
    if (info->si_code > 0)
        siglongjmp(back, 1);
}

static void own_traps(void)
{
    static volatile int whole = 1, nothing = 0;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO}, old;
    sigaction(SIGFPE, &action, &old);
    sigaction(SIGTRAP, &action, NULL);
    printf("default before: %d\n", old.sa_handler == SIG_DFL);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_DIVBYZERO);
    invalid(2);
    if (!sigsetjmp(back, 1))
        divide();
    if (!sigsetjmp(back, 1))
        whole = whole / nothing;
    fesetenv(FE_DFL_ENV);
    raise(SIGFPE);
    raise(SIGTRAP);
}

static void show_mask(void)
{
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("SIGFPE blocked: %d\n", sigismember(&mask, SIGFPE));
}

static void coroutine(void)
{
    invalid(4);
    show_mask();
}

static void contexts(void)
{
    static char stack[1 << 17];
    static ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inner.uc_link = &outer;
    sigfillset(&inner.uc_sigmask);
    makecontext(&inner, coroutine, 0);
    swapcontext(&outer, &inner);
    show_mask();
}

static void first_link(int a, int b, int c, int d, int e, int f, int g, int h)
{
    printf("arguments %d %d %d %d %d %d %d %d\n", a, b, c, d, e, f, g, h);
    invalid(2);
}

static void last_link(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j)
{
    printf("arguments %d %d %d %d %d %d %d %d %d %d\n", a, b, c, d, e, f, g, h, i, j);
    invalid(6);
    show_mask();
}

/* The second context blocks all signals, and is reached only by the first one's return. */
static void links(void)
{
    static char stacks[2][1 << 17];
    static ucontext_t chain[3];
    for (int i = 0; i < 2; i++) {
        getcontext(&chain[i]);
        chain[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        chain[i].uc_link = &chain[i + 1];
    }
    sigfillset(&chain[1].uc_sigmask);
    makecontext(&chain[0], (void (*)(void))first_link, 8, 1, 2, 3, 4, 5, 6, 7, 8);
    makecontext(&chain[1], (void (*)(void))last_link, 10, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    swapcontext(&chain[2], &chain[0]);
    show_mask();
}

static void raw_mask(void)
{
    unsigned long all = -1, before = 0, during = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    invalid(3);
    show_mask();
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, &during, sizeof all);
    show_mask();
    long refused = syscall(SYS_rt_sigprocmask, SIG_BLOCK, 8L, NULL, sizeof all);
    printf("raw masks %lx, %lx; %ld, %d\n", before, during, refused, errno);
}

static void forking(void)
{
    int status;
    fflush(stdout);
    if (fork() == 0) {
        invalid(3);
        _exit(0);
    }
    wait(&status);
    printf("child: %d\n", status);
}

/* Goes on for a tenth of a second of CPU time, by when the traps are on again. */
static void later(void)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 10;)
        continue;
    invalid(1);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "flood") == 0) {
        invalid(100000000);
        divide();
        later();
    } else if (argc > 1) {
        feenableexcept(FE_OVERFLOW);
        overflow();
    } else {
        kinds();
        environments();
        threads();
        contexts();
        links();
        raw_mask();
        forking();
        own_traps();
    }
    return 0;
}
