/* Empty annotated regions, in rounds for bench/cases/region.py. */
#include "rounds.h"

#include <sonde/annotate.h>

enum {
    REGIONS = 32000
};

static __attribute__((noinline)) int by_handle(void)
{
    static sonde_region_t kept;
    for (int i = 0; i < REGIONS; i++) {
        sonde_enter(sonde_region_once(&kept, "empty", 0, __FILE__));
        sonde_leave(kept);
    }
    return REGIONS;
}

static __attribute__((noinline)) int by_name(void)
{
    for (int i = 0; i < REGIONS; i++) {
        sonde_begin("empty");
        sonde_end("empty");
    }
    return REGIONS;
}

int main(int argc, char **argv)
{
    serve_rounds(argc > 1 && strcmp(argv[1], "name") == 0 ? by_name : by_handle);
    return 0;
}
