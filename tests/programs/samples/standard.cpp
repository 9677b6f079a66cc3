// Two instances of a template, two waits for a std::mutex, and a death while a helper is idle.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <ctime>
#include <mutex>
#include <thread>

static std::mutex mutex;

template <class Number> __attribute__((noinline)) void burn()
{
    volatile Number sum = 0;
    for (std::clock_t end = std::clock() + CLOCKS_PER_SEC / 10; std::clock() < end;) {
        for (int i = 0; i < 100000; i++)
            sum = sum + 1;
    }
}

static void rest()
{
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
}

// Returns once another thread holds the mutex.
static void let_another_lock()
{
    static std::atomic<bool> held;
    std::thread([] {
        std::lock_guard<std::mutex> guard(mutex);
        held = true;
        rest();
    }).detach();
    while (!held.exchange(false))
        std::this_thread::yield();
}

int main()
{
    std::thread([] {
        std::mutex own;
        std::unique_lock<std::mutex> lock(own);
        std::condition_variable().wait(lock, [] { return false; });
    }).detach();
    burn<long>();
    burn<double>();
    let_another_lock();
    mutex.lock(); // the first wait
    mutex.unlock();
    let_another_lock();
    std::lock_guard<std::mutex> guard(mutex); // the second wait
    return std::raise(SIGKILL);
}
