// A solver that names its own phases. It runs with or without sonde:
//
//     c++ -O2 -g $(pkg-config --cflags sonde) phases.cpp -o phases
//     sonde run -o phases.sonde ./phases
//     sonde report phases.sonde --view paths
#include <cmath>
#include <cstdio>
#include <sonde/annotate.h>
#include <vector>

static double smooth(std::vector<double> &field, int sweeps)
{
    SONDE_SCOPE("smooth");
    sonde_parameter_int("sweeps", sweeps);
    double change = 0;
    for (int sweep = 0; sweep < sweeps; sweep++) {
        change = 0;
        for (size_t i = 1; i + 1 < field.size(); i++) {
            double next = (field[i - 1] + field[i + 1]) / 2;
            change += std::fabs(next - field[i]);
            field[i] = next;
        }
    }
    return change;
}

int main()
{
    sonde_metadata("method", "Gauss-Seidel");
    sonde_metric_t residual = sonde_metric("residual", "K", SONDE_LEVEL);

    std::vector<double> field(200000, 1.0);
    field.front() = 100;
    double change = 0;
    for (int step = 0; step < 3; step++) {
        SONDE_ITERATION("step");
        smooth(field, 5);
        change = smooth(field, 20);
        sonde_value(residual, change);
    }
    std::printf("residual %g\n", change);
}
