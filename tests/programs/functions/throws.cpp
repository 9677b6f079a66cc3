// Exceptions through instrumented functions, and names that need demangling.
#include <cstdio>
#include <vector>

#define KEPT __attribute__((noinline))

static volatile int sink;

namespace solver
{
KEPT void fail(int step)
{
    if (step % 2)
        throw step;
    sink = step;
}

KEPT void attempt(int step)
{
    fail(step);
    sink = 0;
}

KEPT void recover(int step)
{
    sink = -step;
}
} // namespace solver

int main()
{
    std::vector<int> failures;
    for (int step = 0; step < 20; step++) {
        try {
            solver::attempt(step);
        } catch (int failed) {
            failures.push_back(failed);
            if (failed > 10)
                solver::recover(failed);
        }
    }
    std::printf("%zu\n", failures.size());
}
