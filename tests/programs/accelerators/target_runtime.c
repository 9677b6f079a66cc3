/* Stands in for an OpenMP runtime that reports target events: those that LLVM 19 reports of
 * target.c. The numbers are the standard's. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

enum {
    INITIALIZE = 12,
    TARGET = 33,
    DATA = 34,
    SUBMIT = 35
};
enum {
    ALLOCATE = 1,
    TO_DEVICE,
    TO_HOST,
    DELETE
};
enum {
    DEVICE = 0,
    HOST = 4,
    BEGIN = 1,
    END = 2,
    ALWAYS = 5
};

static void *callbacks[64];
static uint64_t target, operation;

static int set(int event, void *callback)
{
    callbacks[event] = callback;
    return ALWAYS;
}

static void *look_up(const char *name)
{
    (void)name;
    return (void *)set;
}

static void data(int kind, void *source, int from, void *destination, int to, size_t bytes)
{
    for (int end = BEGIN; end <= END; end++)
        ((void (*)(int, void *, void *, void *, int, void *, int, void *, int, size_t,
                   void *))callbacks[DATA])(end, NULL, &target, &operation, kind, source, from,
                                            destination, to, bytes, NULL);
}

static void construct(int end)
{
    ((void (*)(int, int, int, void *, void *, void *, void *))callbacks[TARGET])(
        1, end, DEVICE, NULL, NULL, &target, NULL);
}

int main(void)
{
    struct tool {
        int (*initialize)(void *(*)(const char *), int, void *);
    } * (*start)(unsigned, const char *) = dlsym(RTLD_DEFAULT, "ompt_start_tool");
    if (!start)
        return 0;
    start(202011, "stand-in")->initialize(look_up, HOST, NULL);
    ((void (*)(int, const char *, void *, void *, void *))callbacks[INITIALIZE])(
        DEVICE, "generic-64bit", NULL, NULL, NULL);
    char in, out;
    for (int step = 0; step < 3; step++) {
        construct(BEGIN);
        data(ALLOCATE, NULL, HOST, &in, DEVICE, 800);
        data(TO_DEVICE, NULL, HOST, &in, DEVICE, 800);
        data(ALLOCATE, NULL, HOST, &out, DEVICE, 80);
        for (int end = BEGIN; end <= END; end++)
            ((void (*)(int, void *, void *, unsigned))callbacks[SUBMIT])(end, &target, &operation,
                                                                         1);
        data(TO_HOST, &out, DEVICE, NULL, HOST, 80);
        data(DELETE, &in, DEVICE, NULL, -1, 0);
        data(DELETE, &out, DEVICE, NULL, -1, 0);
        construct(END);
    }
}
