#include "library.h"

#include <cerrno>
#include <cstdarg>
#include <ctime>
#include <pthread.h>

double lib_mixed(long a, long b, long c, long d, long e, long f, long g, double p, double q,
                 double r, double s, double t, double u, double v, double w, double x)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + p + 2 * q + 3 * r + 4 * s + 5 * t +
           6 * u + 7 * v + 8 * w + 9 * x;
}

Large lib_large(Large in)
{
    for (long &word : in.words)
        word *= 2;
    return in;
}

Words lib_words(long value)
{
    return {value + 1, value + 2};
}

Reals lib_reals(double value)
{
    return {value + 1, value + 2};
}

__complex__ long double lib_x87(long double value)
{
    __complex__ long double result = value / 3;
    __imag__ result = value / 7;
    return result;
}

double lib_variadic(int count, ...)
{
    double sum = 0;
    va_list arguments;
    va_start(arguments, count);
    for (int i = 1; i <= count; i++)
        sum += i * va_arg(arguments, double);
    va_end(arguments);
    return sum;
}

__attribute__((target("avx"))) __m256d lib_avx(__m256d a, __m256d b, __m256d c, __m256d d,
                                               __m256d e, __m256d f, __m256d g, __m256d h)
{
    return a + b + c + d + e + f + g + h;
}

__attribute__((target("avx512f"))) __m512d lib_avx512(__m512d a, __m512d b)
{
    return a + b;
}

int lib_errno(int next)
{
    int before = errno;
    errno = next;
    return before;
}

void lib_throw(int value)
{
    if (value)
        throw value;
}

void lib_tail_throw(int value)
{
    lib_throw(value);
}

void lib_jump(std::jmp_buf *to)
{
    if (to)
        std::longjmp(*to, 1);
}

void lib_exit_thread(void *result)
{
    pthread_exit(result);
}

void lib_call_back(void (*function)())
{
    function();
}

long lib_leaf(long value)
{
    return value + 1;
}

long lib_tail(long value)
{
    return lib_leaf(2 * value);
}

void lib_compared()
{
}

bool lib_is_compared(void (*function)())
{
    return function == lib_compared;
}

static double cpu_seconds_so_far()
{
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

__attribute__((noinline)) static void churn()
{
    for (volatile int i = 0; i < 200000; i = i + 1) {
    }
}

void lib_spin(double cpu_seconds)
{
    double end = cpu_seconds_so_far() + cpu_seconds;
    while (cpu_seconds_so_far() < end)
        churn();
}

int grid::cells(int side)
{
    return side * side * side;
}

int grid::faces(int side)
{
    return 6 * side * side;
}

int grid::edges(int side)
{
    return 12 * side;
}
