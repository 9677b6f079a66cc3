/* Regions with parameters, a metric, a topology and a name that is not text. */
#include <sonde/annotate.h>

int main(void)
{
    sonde_metric_t cells = sonde_metric("cells", NULL, SONDE_SUM);
    sonde_metric_t drift = sonde_metric("time", "m", SONDE_SUM);
    sonde_topology_t plane = sonde_topology("plane", 2);
    sonde_axis(plane, "x", 4, 1);
    sonde_axis(plane, "y", 5, 0);
    sonde_position(plane, 2, (int[]){3, 2});
    sonde_begin("solve");
    for (int i = 0; i < 5; i++) {
        sonde_begin("step");
        sonde_parameter_int("level", -(i % 2));
        sonde_parameter("kind", "a=\"<b>\"");
        sonde_value(cells, 10 + i);
        sonde_end("step");
    }
    sonde_value(drift, -1.5);
    sonde_begin("# odd *\x1b\xff");
    sonde_end("# odd *\x1b\xff");
    sonde_end("solve");
    return 0;
}
