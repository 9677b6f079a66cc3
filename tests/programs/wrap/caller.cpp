/* Calls library.cpp and checks every result. Its argument is a plugin to load. */
#include "library.h"

#include <cassert>
#include <cerrno>
#include <cstdio>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define STEP extern "C" __attribute__((noinline))

static int destroyed;

struct Counted {
    ~Counted()
    {
        destroyed++;
    }
};

STEP void scalars()
{
    assert(lib_mixed(1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6, 7, 8, 9) == 140 + 285);
    Large large;
    for (long i = 0; i < 40; i++)
        large.words[i] = i;
    large = lib_large(large);
    for (long i = 0; i < 40; i++)
        assert(large.words[i] == 2 * i);
    Words words = lib_words(5);
    Reals reals = lib_reals(5);
    assert(words.low == 6 && words.high == 7 && reals.low == 6 && reals.high == 7);
    __complex__ long double pair = lib_x87(1);
    assert(__real__ pair == 1.0L / 3 && __imag__ pair == 1.0L / 7);
    assert(lib_variadic(10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.) == 385);
    errno = EDOM;
    assert(lib_errno(ERANGE) == EDOM && errno == ERANGE);
    assert(lib_tail(4) == 9);
}

STEP __attribute__((target("avx"))) void avx()
{
    __m256d a = {1, 2, 3, 4};
    __m256d sum = lib_avx(a, 2 * a, 3 * a, 4 * a, 5 * a, 6 * a, 7 * a, 8 * a);
    for (int i = 0; i < 4; i++)
        assert(sum[i] == 36 * (i + 1));
}

STEP __attribute__((target("avx512f"))) void avx512()
{
    __m512d a = {1, 2, 3, 4, 5, 6, 7, 8};
    __m512d sum = lib_avx512(a, 2 * a);
    for (int i = 0; i < 8; i++)
        assert(sum[i] == 3 * (i + 1));
}

STEP void throw_past_destructor(int value)
{
    Counted counted;
    lib_throw(value);
}

/* More often than a thread has room for calls that never return. */
STEP void exceptions()
{
    int sum = 0;
    for (int i = 0; i < 1500; i++) {
        try {
            if (i % 3 == 0)
                lib_throw(1);
            else if (i % 3 == 1)
                lib_tail_throw(2);
            else
                throw_past_destructor(3);
        } catch (int value) {
            sum += value;
        }
    }
    assert(sum == 3000 && destroyed == 500);
    lib_throw(0);
}

STEP void jumps()
{
    static std::jmp_buf back;
    for (volatile int i = 0; i < 1500; i = i + 1) {
        if (!setjmp(back))
            lib_jump(&back);
    }
    lib_jump(nullptr);
}

static void *exiting_thread(void *result)
{
    Counted counted;
    lib_exit_thread(result);
    return nullptr;
}

STEP void thread_exit()
{
    pthread_t thread;
    void *result = nullptr;
    pthread_create(&thread, nullptr, exiting_thread, &destroyed);
    pthread_join(thread, &result);
    assert(result == &destroyed && destroyed == 501);
}

static ucontext_t main_context, other_context;

/* The first call to begin is the first to end. */
STEP void coroutines()
{
    static char stack[1 << 18];
    getcontext(&other_context);
    other_context.uc_stack = {stack, 0, sizeof stack};
    other_context.uc_link = &main_context;
    makecontext(
        &other_context, [] { lib_call_back([] { swapcontext(&other_context, &main_context); }); },
        0);
    lib_call_back([] { swapcontext(&main_context, &other_context); });
    swapcontext(&main_context, &other_context);
}

STEP void fork_inside()
{
    static pid_t child;
    int status = 0;
    lib_call_back([] { child = fork(); });
    if (!child)
        _exit(7);
    assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
}

STEP void plugin(const char *path)
{
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    assert(handle);
    assert(((long (*)())dlsym(handle, "plugin_run"))() == 42);
    dlclose(handle);
}

int main(int, char **argv)
{
    for (int i = 0; i < 3; i++) {
        scalars();
        if (__builtin_cpu_supports("avx"))
            avx();
        if (__builtin_cpu_supports("avx512f"))
            avx512();
    }
    exceptions();
    jumps();
#ifndef LIBUNWIND /* with which this crashes even unmeasured */
    thread_exit();
#endif
    coroutines();
    fork_inside();
    assert(lib_is_compared(lib_compared));
    plugin(argv[1]);
    plugin(argv[1]);
    lib_spin(0.1);
    std::puts("right");
}
