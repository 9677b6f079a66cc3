/* Programs that a sampler's signals could upset. Each checks itself, and calls `sampled` once. */
#include "common.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

static char **arguments;
static volatile sig_atomic_t seen[NSIG];

FRAME void sampled(void)
{
    burn(200);
}

static void *sampled_thread(void *unused)
{
    sampled();
    return unused;
}

static void count(int number)
{
    seen[number]++;
}

static sigset_t block_all(void)
{
    sigset_t all;
    sigfillset(&all);
    CHECK(sigprocmask(SIG_SETMASK, &all, NULL) == 0);
    return all;
}

static int is_blocked(int number)
{
    sigset_t now;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &now) == 0);
    return sigismember(&now, number);
}

static int wait_in(long call, int micros)
{
    int epoll = epoll_create1(0);
    struct epoll_event event;
    sigset_t none;
    sigemptyset(&none);
    struct timespec time = {0, 1000L * micros};
    int result = call == 0   ? poll(NULL, 0, micros / 1000)
                 : call == 1 ? select(0, NULL, NULL, NULL, &(struct timeval){0, micros})
                 : call == 2 ? nanosleep(&time, NULL)
                 : call == 3 ? epoll_wait(epoll, &event, 1, micros / 1000)
                             : ppoll(NULL, 0, &time, &none);
    close(epoll);
    return result;
}

static void *wait_often_then_long(void *call)
{
    /* Most of this CPU time is in the kernel, on the way to sleep. */
    while (clock_ms(CLOCK_THREAD_CPUTIME_ID) < 60)
        CHECK(wait_in((long)call, 1) == 0);
    double start = clock_ms(CLOCK_MONOTONIC);
    CHECK(wait_in((long)call, 200000) == 0);
    CHECK(clock_ms(CLOCK_MONOTONIC) - start >= 200);
    return NULL;
}

static void waits(void)
{
    block_all();
    pthread_t threads[5];
    for (long call = 0; call < 5; call++)
        threads[call] = spawn(wait_often_then_long, (void *)call);
    sampled();
    for (int call = 0; call < 5; call++)
        join(threads[call]);
}

/* Memory with an unmapped page below it, so that an overflow is a crash. */
static stack_t guarded_stack(size_t size)
{
    size_t page = (size_t)getpagesize();
    char *memory =
        mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && mprotect(memory, page, PROT_NONE) == 0);
    return (stack_t){.ss_sp = memory + page, .ss_size = size};
}

static stack_t signal_stack;

static void count_on_signal_stack(int number)
{
    size_t offset = (size_t)((char *)__builtin_frame_address(0) - (char *)signal_stack.ss_sp);
    seen[number] += offset < signal_stack.ss_size;
}

static void own_profiler(void)
{
    stack_t old;
    signal_stack = guarded_stack(16384);
    CHECK(sigaltstack(&signal_stack, &old) == 0 && old.ss_flags == SS_DISABLE && !old.ss_sp);
    struct sigaction action = {.sa_handler = count_on_signal_stack, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(SIGPROF, &action, NULL) == 0);
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL) == 0);
    sampled();
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL) == 0);
    CHECK(seen[SIGPROF] > 0);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &old) == 0);
    CHECK(old.ss_sp == signal_stack.ss_sp);
    CHECK(sigaltstack(NULL, &old) == 0 && old.ss_flags == SS_DISABLE);
}

static void *take_no_signal(void *all)
{
    CHECK(is_blocked(SIGURG));
    int fd = signalfd(-1, all, SFD_NONBLOCK);
    sampled();
    struct signalfd_siginfo info;
    CHECK(read(fd, &info, sizeof info) == -1 && errno == EAGAIN);
    CHECK(sigtimedwait(all, NULL, &(struct timespec){0, 0}) == -1 && errno == EAGAIN);
    return NULL;
}

static void all_blocked(void)
{
    sigset_t all = block_all();
    join(spawn(take_no_signal, &all));
    int number;
    CHECK(kill(getpid(), SIGUSR1) == 0 && sigwait(&all, &number) == 0 && number == SIGUSR1);
    CHECK(sigprocmask(SIG_UNBLOCK, &all, NULL) == 0 && !is_blocked(SIGURG));
    CHECK(sigprocmask(-1, &all, NULL) == -1 && errno == EINVAL);
}

static void all_reset(void)
{
    CHECK(signal(SIGURG, SIG_IGN) == SIG_DFL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sampled();
}

static void all_handled(void)
{
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = count}, NULL);
    sampled();
    for (int number = 1; number < NSIG; number++)
        CHECK(seen[number] == 0);
    CHECK(raise(SIGURG) == 0 && kill(getpid(), SIGURG) == 0 && seen[SIGURG] == 2);
    CHECK(sysv_signal(SIGURG, count) == count);
    CHECK(raise(SIGURG) == 0 && raise(SIGURG) == 0 && seen[SIGURG] == 3);
    CHECK(signal(SIGURG, SIG_DFL) == SIG_DFL);
}

static void urgent_while_blocked(void)
{
    sampled();
    signal(SIGURG, count);
    sigset_t all = block_all();
    CHECK(raise(SIGURG) == 0);
    burn(30);
    CHECK(seen[SIGURG] == 0);
    CHECK(sigprocmask(SIG_UNBLOCK, &all, NULL) == 0 && seen[SIGURG] == 1);
}

/* The stack has no room even for the kernel's signal frame. */
static void tiny_stack(void)
{
    burn(0); /* the loader needs more room to bind a function */
    static ucontext_t outside, inside;
    CHECK(getcontext(&inside) == 0);
    inside.uc_stack = guarded_stack(768);
    inside.uc_link = &outside;
    makecontext(&inside, sampled, 0);
    CHECK(swapcontext(&outside, &inside) == 0);
}

static void no_descriptors(void)
{
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    pthread_t thread = spawn(sampled_thread, NULL);
    join(thread);
    CHECK(dup(0) == 3);
}

static void children(void)
{
    signal(SIGURG, count);
    block_all();
    pid_t child = fork();
    if (child == 0) {
        /* Without the C library, so that what sonde left behind would show. */
        unsigned long mask, action[4];
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof mask);
        syscall(SYS_rt_sigaction, SIGURG, NULL, action, sizeof mask);
        _exit(mask >> (SIGURG - 1) & 1 && action[0] == (unsigned long)count ? 0 : 1);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    if ((child = vfork()) == 0) {
        signal(SIGURG, SIG_DFL);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && signal(SIGURG, count) == count);
    sampled();
}

static void exec_with_signal_pending(void)
{
    sampled();
    unsigned long all = ~0UL;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
    burn(30);
    unsetenv("LD_PRELOAD");
    execl(arguments[0], arguments[0], "unblock", (char *)NULL);
    CHECK(!"exec");
}

static void unblock(void)
{
    sigset_t all = block_all();
    CHECK(sigprocmask(SIG_UNBLOCK, &all, NULL) == 0);
    burn(30);
}

static void plain(void)
{
    join(spawn(sampled_thread, NULL));
}

static void refuse(unsigned call)
{
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) == 0);
}

static void no_perf(void)
{
    refuse(SYS_perf_event_open);
    plain();
}

static void no_timer(void)
{
    refuse(SYS_timer_create);
    plain();
}

static void no_source(void)
{
    refuse(SYS_perf_event_open);
    no_timer();
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"waits", waits},
        {"own-profiler", own_profiler},
        {"all-blocked", all_blocked},
        {"all-reset", all_reset},
        {"all-handled", all_handled},
        {"urgent-while-blocked", urgent_while_blocked},
        {"tiny-stack", tiny_stack},
        {"no-descriptors", no_descriptors},
        {"children", children},
        {"exec", exec_with_signal_pending},
        {"unblock", unblock},
        {"plain", plain},
        {"no-perf", no_perf},
        {"no-timer", no_timer},
        {"no-source", no_source},
        {NULL, NULL},
    };
    arguments = argv;
    return argc == 2 ? run_case(cases, argv) : 2;
}
