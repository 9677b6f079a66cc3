/* Calls a function that is over long before a sample is due, and then sleeps in another. */
#include <time.h>

__attribute__((noinline)) static void brief(void)
{
    for (volatile int i = 0; i < 1000; i++)
        continue;
}

__attribute__((noinline)) static void doze(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 900000000}, NULL);
}

int main(void)
{
    brief();
    doze();
    return 0;
}
