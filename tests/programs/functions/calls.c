/* Instrumented functions whose counts are known. The argument chooses a case. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

enum {
    SIGNAL_STACK_SIZE = 256 * 1024
};

static volatile int sink, one = 1;
static jmp_buf escape;

static inline int squared(int value)
{
    return value * value;
}

KEPT int leaf(int value)
{
    return sink = squared(value);
}

KEPT int tail(int value)
{
    return leaf(value + 1);
}

KEPT void nap(void)
{
    struct timespec time = {0, 20000000};
    while (nanosleep(&time, &time) != 0)
        continue;
}

KEPT int fibonacci(int n)
{
    sink = n;
    int sum = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    sink = sum;
    return sum;
}

KEPT void pong(int left);

KEPT void ping(int left)
{
    if (left)
        pong(left - 1);
    sink = 1;
}

KEPT void pong(int left)
{
    ping(left);
    sink = 2;
}

KEPT void right(int depth);

KEPT void left(int depth)
{
    if (depth) {
        right(depth - 1);
        right(depth - 1);
    }
    sink = 5;
}

KEPT void right(int depth)
{
    if (depth) {
        left(depth - 1);
        left(depth - 1);
    }
    sink = 6;
}

KEPT void growing(int size)
{
    volatile char *room = __builtin_alloca(size);
    room[0] = (char)leaf(size);
}

KEPT void jump(void)
{
    if (one)
        longjmp(escape, 1);
}

KEPT void before_jump(void)
{
    jump();
    sink = 3;
}

KEPT void after_jump(void)
{
    sink = 4;
}

KEPT void jumps(void)
{
    for (volatile int i = 0; i < 5; i++) {
        if (!setjmp(escape))
            before_jump();
    }
    after_jump();
}

KEPT void quit_thread(void)
{
    nap();
    pthread_exit(NULL);
}

KEPT void *quitter(void *unused)
{
    quit_thread();
    return unused;
}

KEPT void on_signal(int number)
{
    sink = number;
}

KEPT void signalled(void)
{
    signal(SIGUSR1, on_signal);
    for (int i = 0; i < 7; i++)
        raise(SIGUSR1);
}

KEPT void finish(void)
{
    nap();
    exit(0);
}

KEPT void paths(void)
{
    for (int i = 0; i < 100; i++)
        tail(i);
    for (int i = 1; i <= 3; i++)
        growing(1000 * i * one);
    printf("%d\n", fibonacci(15 * one));
    ping(500 * one);
    jumps();
    signalled();
    pthread_t thread;
    pthread_create(&thread, NULL, quitter, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit(leaf(0));
    wait(NULL);
    finish();
}

KEPT long tiny(long value)
{
    __asm__ volatile("");
    return value + 1;
}

KEPT void *repeat(void *result)
{
    long sum = 0;
    for (int i = 0; i < 200000; i++)
        sum = tiny(sum);
    *(long *)result = sum;
    return NULL;
}

/* Also says whether the function's code has changed. */
KEPT void frequent(void)
{
    char code[32];
    memcpy(code, (void *)tiny, sizeof code);
    pthread_t threads[3];
    long sums[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, repeat, &sums[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", sums[0] + sums[1] + sums[2]);
    long (*volatile address)(long) = tiny;
    if (memcmp(code, (void *)address, sizeof code) != 0)
        fputs("patched\n", stderr);
}

KEPT void load(const char *path, int calls)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*work)(int) = (void (*)(int))dlsym(library, "work");
    work(calls);
    dlclose(library);
}

KEPT void die(void)
{
    for (int i = 0; i < 10; i++)
        leaf(i);
    nap();
    raise(SIGKILL);
}

KEPT void *interrupted(void *room)
{
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = SIGNAL_STACK_SIZE}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    after_jump();
    return NULL;
}

/* The first thread's stack lies above any other's. */
KEPT void signal_stack(void)
{
    char room[SIGNAL_STACK_SIZE];
    pthread_t thread;
    pthread_create(&thread, NULL, interrupted, room);
    pthread_join(thread, NULL);
}

KEPT void on_child(int number)
{
    static const char text[] = "a child has ended\n";
    sink = number + (int)write(STDOUT_FILENO, text, sizeof text - 1);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        signal(SIGCHLD, on_child);
        load(argv[1], 100000);
        load(argv[2], 30);
        printf("%d\n", wait(NULL));
    } else if (strcmp(argv[1], "paths") == 0) {
        paths();
    } else if (strcmp(argv[1], "frequent") == 0) {
        frequent();
    } else if (strcmp(argv[1], "stack") == 0) {
        signal_stack();
    } else if (strcmp(argv[1], "branches") == 0) {
        left(17 * one);
        nap();
    } else {
        die();
    }
    return 0;
}
