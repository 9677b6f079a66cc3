/* Allocates in known amounts. With one argument it is killed; with two it only turns over blocks.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MB = 1000000,
    HANDED = 2000
};

static volatile size_t too_much = SIZE_MAX / 2;
static void *handed[HANDED];

static void family(void)
{
    void *block;
    free(malloc(11));
    free(calloc(3, 4));
    free(reallocarray(NULL, 2, 7));
    free(posix_memalign(&block, 64, 15) ? NULL : block);
    free(aligned_alloc(16, 16));
    free(memalign(32, 17));
    free(valloc(18));
    free(NULL);
}

static void growing(void)
{
    void *block = malloc(100);
    block = realloc(block, 200);
    void *kept = realloc(block, 300);
    errno = 0;
    printf("%d", realloc(kept, too_much) == NULL);
    printf(" %d %d\n", errno, malloc(too_much) == NULL);
    errno = EDOM;
    free(malloc(1));
    printf("%d\n", errno);
}

static void early(void)
{
    free(malloc(5 * MB));
}

static void *held(void)
{
    return malloc(4 * MB);
}

static void passing(void)
{
    for (int i = 0; i < 10; i++)
        free(malloc(3 * MB));
}

static void leaking(void)
{
    for (int i = 0; i < 3; i++)
        handed[i] = malloc(1000); /* the leak */
}

static void *produce(void *unused)
{
    for (int i = 0; i < HANDED; i++)
        handed[i] = malloc(50);
    return unused;
}

static void *consume(void *half)
{
    for (size_t i = (uintptr_t)half; i < HANDED; i += 2)
        free(handed[i]);
    return NULL;
}

static void *keep_to_the_end(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, malloc(70));
    return NULL;
}

static void *churn(void *unused)
{
    for (int i = 0; i < 20000; i++)
        free(malloc(8));
    return unused;
}

static void run_threads(void *(*routine)(void *), int count, void *arguments[])
{
    pthread_t threads[4];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, routine, arguments ? arguments[i] : NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void threads(void)
{
    pthread_key_t key;
    pthread_key_create(&key, free);
    run_threads(produce, 1, NULL);
    run_threads(consume, 2, (void *[]){(void *)0, (void *)1});
    run_threads(churn, 4, NULL);
    run_threads(keep_to_the_end, 1, (void *[]){&key});
}

static void forking(void)
{
    void *block = malloc(90);
    fflush(stdout);
    if (fork() == 0) {
        free(block);
        free(malloc(100 * MB));
        _exit(0);
    }
    wait(NULL);
}

/* Prints the peak of resident memory in KiB. */
static void turn_over(long count, size_t live)
{
    void **blocks = calloc(live, sizeof *blocks);
    for (long i = 0; i < count; i++) {
        free(blocks[i % live]);
        blocks[i % live] = malloc(16 + i % 200);
    }
    char line[256];
    for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0)
            printf("%ld\n", atol(line + 6));
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        turn_over(atol(argv[1]), (size_t)atol(argv[2]));
        return 0;
    }
    early();
    void *block = held();
    passing();
    if (argc > 1)
        raise(SIGKILL);
    free(block);
    family();
    growing();
    threads();
    forking();
    leaking();
    return 0;
}
