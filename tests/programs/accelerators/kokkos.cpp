// Each event of Kokkos's tools interface.
#include <Kokkos_Core.hpp>
#include <cstdio>

extern "C" __attribute__((noinline)) void solve()
{
    Kokkos::View<double *> x("x", 1000);
    Kokkos::View<double *> y("y", 1000);
    Kokkos::Profiling::pushRegion("steps");
    for (int step = 0; step < 5; step++)
        Kokkos::parallel_for("increment", 1000, [=](int i) { x(i) += 1; });
    Kokkos::Profiling::popRegion();

    uint32_t section = 0;
    Kokkos::Profiling::createProfileSection("sums", &section);
    Kokkos::Profiling::startSection(section);
    double total = 0;
    Kokkos::parallel_reduce(
        "total", 1000, [=](int i, double &sum) { sum += x(i); }, total);
    Kokkos::parallel_scan("prefix", 1000, [=](int i, double &sum, bool) { sum += x(i); });
    Kokkos::Profiling::stopSection(section);
    Kokkos::deep_copy(y, x);

    uint64_t fence = 0; // as Kokkos does from release 3.5
    Kokkos::Tools::beginFence("halo", 0, &fence);
    Kokkos::Tools::endFence(fence);
    std::printf("%g %g\n", total, y(7));
}

int main(int argc, char **argv)
{
    Kokkos::ScopeGuard guard(argc, argv);
    solve();
    solve();
}
