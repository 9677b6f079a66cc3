/* Functions that between them use every way of passing arguments and results. */
#pragma once

#include <csetjmp>
#include <immintrin.h>

struct Large {
    long words[40];
};
struct Words {
    long low, high;
};
struct Reals {
    double low, high;
};

extern "C" {
double lib_mixed(long a, long b, long c, long d, long e, long f, long g, double p, double q,
                 double r, double s, double t, double u, double v, double w, double x);
Large lib_large(Large in);
Words lib_words(long value);
Reals lib_reals(double value);
__complex__ long double lib_x87(long double value);
double lib_variadic(int count, ...);
__attribute__((target("avx"))) __m256d lib_avx(__m256d a, __m256d b, __m256d c, __m256d d,
                                               __m256d e, __m256d f, __m256d g, __m256d h);
__attribute__((target("avx512f"))) __m512d lib_avx512(__m512d a, __m512d b);
int lib_errno(int next);
void lib_throw(int value);
void lib_tail_throw(int value);
void lib_jump(std::jmp_buf *to);
void lib_exit_thread(void *result);
void lib_call_back(void (*function)());
long lib_tail(long value);
long lib_leaf(long value);
bool lib_is_compared(void (*function)());
void lib_compared();
void lib_spin(double cpu_seconds);
}

namespace grid
{
int cells(int side);
int faces(int side);
int edges(int side);
} // namespace grid
