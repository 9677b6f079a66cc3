// Every form of new and delete. It is also built as a library, whose entry is `scenes`.
#include <cstdint>
#include <cstdio>
#include <dlfcn.h>
#include <new>
#include <vector>

static volatile std::size_t too_much = SIZE_MAX / 2;

void forms()
{
    const std::align_val_t wide{64};
    operator delete(operator new(1));
    operator delete(operator new(2), 2);
    operator delete(operator new(4, std::nothrow), std::nothrow);
    operator delete(operator new(8, wide), wide);
    operator delete(operator new(16, wide), 16, wide);
    operator delete(operator new(32, wide, std::nothrow), wide, std::nothrow);
    operator delete[](operator new[](100));
    operator delete[](operator new[](200), 200);
    operator delete[](operator new[](400, std::nothrow), std::nothrow);
    operator delete[](operator new[](800, wide), wide);
    operator delete[](operator new[](1600, wide), 1600, wide);
    operator delete[](operator new[](3200, wide, std::nothrow), wide, std::nothrow);
}

void failing()
{
    try {
        operator delete(operator new(too_much));
    } catch (const std::bad_alloc &) {
        std::puts("refused");
    }
}

double *afterwards()
{
    std::vector<double> numbers(500); // the vector
    return new double[7];
}

extern "C" void scenes()
{
    forms();
    failing();
    afterwards();
}

int main()
{
    // The first use of an operator must leave the loader's error alone.
    dlopen("no such library", RTLD_NOW);
    operator delete[](operator new[](1, std::nothrow));
    std::puts(dlerror());
    scenes();
}
