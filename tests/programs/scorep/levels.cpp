// Functions of each sort that a filter tells apart: tiny and frequent, rare, slow, and on the way
// to a measured call.
#include <pthread.h>
#include <time.h>

static volatile int sink;

struct Table {
    int operator[](const char *key) const;
};

int Table::operator[](const char *key) const
{
    return *key;
}

extern "C" void tiny()
{
    sink = 1;
}

extern "C" void rare()
{
    sink = 2;
}

extern "C" void slow()
{
    timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < 20000000);
}

extern "C" void *nothing(void *)
{
    return nullptr;
}

int main()
{
    for (int i = 0; i < 60000; i++)
        tiny();
    for (int i = 0; i < 40000; i++)
        sink = Table()["key"];
    rare();
    slow();
    pthread_t thread;
    pthread_create(&thread, nullptr, nothing, nullptr);
    return pthread_join(thread, nullptr);
}
