/* Awkward uses of annotations. The first argument chooses one. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sonde/annotate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CASE static __attribute__((noinline)) void

static void visit(const char *name)
{
    sonde_begin(name);
    sonde_end(name);
}

CASE crossed(void)
{
    for (int i = 0; i < 3; i++) {
        sonde_begin("A");
        sonde_begin("B");
        sonde_end("A");
        sonde_end("B");
    }
    visit("after");
}

static jmp_buf escape;

CASE leap(void)
{
    sonde_begin("skipped");
    longjmp(escape, 1);
}

CASE jumped(void)
{
    sonde_begin("outer");
    if (!setjmp(escape))
        leap();
    sonde_end("outer");
    visit("after");
}

CASE deep(void)
{
    for (int i = 0; i < 5000; i++)
        sonde_begin("level");
    for (int i = 0; i < 5000; i++)
        sonde_end("level");
    visit("after");
}

static void *work(void *unused)
{
    for (int i = 0; i < 1000; i++)
        visit("task");
    sonde_begin("left by thread");
    return unused;
}

CASE unended(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    sonde_begin("left by exit");
    sonde_parameter_int("n", 1);
}

CASE killed(void)
{
    visit("done");
    sonde_begin("doomed");
    raise(SIGKILL);
}

CASE forked(void)
{
    sonde_metric_t metric = sonde_metric("children", NULL, SONDE_SUM);
    sonde_begin("parent");
    if (fork() == 0) {
        sonde_end("parent");
        visit("child");
        sonde_value(metric, 7);
        exit(0);
    }
    wait(NULL);
    sonde_end("parent");
}

CASE values(void)
{
    sonde_begin("loop");
    for (int i = 0; i < 20000; i++)
        sonde_parameter_int("i", i);
    sonde_end("loop");
}

CASE names(void)
{
    static char long_name[100000];
    memset(long_name, 'x', sizeof long_name - 1);
    errno = EDOM;
    visit("=cmd|\033[31m\n\"\377;\t");
    visit(long_name);
    visit("");
    visit(NULL);
    sonde_metadata("=\033[2J", "@\377\n");
    if (errno != EDOM)
        abort();
}

/* Prints whether each of ten instances was recorded. */
CASE steps(void)
{
    sonde_region_t step = sonde_region("step", SONDE_PER_ITERATION);
    sonde_begin("run");
    for (int i = 0; i < 10; i++) {
        sonde_enter(step);
        visit("inner");
        if (write(1, sonde_is_recording() ? "1" : "0", 1) != 1)
            abort();
        sonde_leave(step);
        visit("between");
    }
    sonde_end("run");
}

CASE burn(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) {
        for (volatile int i = 0; i < 100000; i++)
            continue;
    }
}

CASE timed(void)
{
    sonde_begin("hot");
    burn();
    sonde_end("hot");
    sonde_begin("asleep");
    sonde_pause();
    usleep(300000);
    sonde_resume();
    sonde_end("asleep");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"crossed", crossed}, {"jumped", jumped}, {"deep", deep},     {"unended", unended},
                 {"killed", killed},   {"forked", forked}, {"values", values}, {"names", names},
                 {"steps", steps},     {"timed", timed}};
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    }
    return 0;
}
