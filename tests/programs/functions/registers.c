/* Values in every kind of register across hooks, on the first call and on later ones. */
#include <complex.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#define KEPT __attribute__((noinline))

typedef double wide __attribute__((vector_size(32)));

static volatile double seed = 1.5;

KEPT static wide scale(wide a, wide b)
{
    return a * b + a;
}

KEPT long double complex extended(long double value)
{
    return value + 2 * value * I;
}

KEPT double add(int count, ...)
{
    va_list values;
    va_start(values, count);
    double sum = 0;
    while (count--)
        sum += va_arg(values, double);
    va_end(values);
    return sum;
}

KEPT __int128 mix(long a, long b, long c, long d, long e, long f)
{
    return (__int128)(a + 2 * b + 3 * c) << 64 | (4 * d + 5 * e + 6 * f);
}

/* The compiler knows that this changes few registers, and keeps its caller's values in the rest. */
KEPT static double halve(double value)
{
    return value / 2;
}

int main(void)
{
    errno = EDOM;
    double x = seed, total = 0;
    for (long i = 0; i < 3; i++) {
        double a = x + 1, b = x * a, c = b - x, d = c * c, e = d + a, f = e * b, g = f - c;
        double h = g / a, j = h + d, k = j * x, l = k - e;
        x = halve(x + l);
        total += a + b * x + c * x + d * x + e * x + f * x + g * x + h * x + j * x + k * x + l;
        wide v = scale((wide){a, b, c, d}, (wide){e, f, g, h});
        long double complex z = extended(x);
        __int128 bits = mix(i, i + 1, i + 2, i + 3, i + 4, i + 5);
        total += v[0] + v[1] + v[2] + v[3] + (double)(creall(z) + cimagl(z)) +
                 add(8, a, b, c, d, e, f, g, h) + (double)(long)(bits >> 64) + (double)(long)bits;
        x = seed + (double)i;
    }
    printf("%.17g %d\n", total, errno);
    return 0;
}
