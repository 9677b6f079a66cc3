// Loads a library, allocates, throws, forks and makes threads, all at once and a fixed number of
// times. The argument is the library.
#include "common.h"

#include <dlfcn.h>
#include <mutex>
#include <stdexcept>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <vector>

static const char *library;

FRAME void load()
{
    for (int i = 0; i < 1500; i++) {
        void *handle = dlopen(library, RTLD_NOW);
        CHECK(handle);
        CHECK(reinterpret_cast<int (*)()>(dlsym(handle, "visit"))() == 42);
        CHECK(dlclose(handle) == 0);
    }
}

FRAME void allocate()
{
    static std::mutex mutex;
    static std::vector<std::string> shared(64);
    for (size_t i = 0; i < 300000; i++) {
        std::string text(i * 7919 % (i % 64 ? 2000 : 200000), 'x');
        std::lock_guard<std::mutex> lock(mutex);
        shared[i % shared.size()].swap(text);
    }
}

FRAME void throw_from(int depth)
{
    std::string cleaned_up(100, 'x');
    if (depth == 0)
        throw std::runtime_error("deep");
    throw_from(depth - 1);
}

FRAME void throw_and_catch()
{
    int caught = 0;
    for (int i = 0; i < 10000; i++) {
        try {
            throw_from(i % 16);
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    CHECK(caught == 10000);
}

FRAME void fork_children()
{
    for (int i = 0; i < 100; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit(7);
        int status;
        CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
    }
}

FRAME void churn()
{
    for (int i = 0; i < 500; i++)
        std::thread([] { burn(0.2); }).join();
}

int main(int, char **argv)
{
    library = argv[1];
    std::vector<std::thread> threads;
    for (auto task : {load, load, allocate, allocate, throw_and_catch, fork_children, churn})
        threads.emplace_back(task);
    for (std::thread &thread : threads)
        thread.join();
    puts("passed");
}
