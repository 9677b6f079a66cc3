/* ROCTx's ranges. Its four functions are declared here, since Debian has no header for them. */
#include "adapters/device/device.h"
#include "adapters/inject/interpose.h"
#include "adapters/inject/ranges.h"
#include "runtime/stretch.h"

SONDE_EXPORT int roctxRangePushA(const char *message);
SONDE_EXPORT int roctxRangePop(void);
SONDE_EXPORT uint64_t roctxRangeStartA(const char *message);
SONDE_EXPORT void roctxRangeStop(uint64_t id);

static const char owner;

static const struct sonde_region *region_of(const char *message)
{
    sonde_device_keep_process();
    return sonde_stretch_named(message, SONDE_KIND_USER);
}

int roctxRangePushA(const char *message)
{
    static struct sonde_interposed self = {.region.name = "roctxRangePushA"};
    int (*next)(const char *) = (int (*)(const char *))sonde_interposed_next(&self, SONDE_CALLER());
    int level = next ? next(message) : -1;
    if (self.measured)
        sonde_stretch_begin(region_of(message), SONDE_CALLER());
    return level;
}

int roctxRangePop(void)
{
    static struct sonde_interposed self = {.region.name = "roctxRangePop"};
    int (*next)(void) = (int (*)(void))sonde_interposed_next(&self, SONDE_CALLER());
    if (self.measured)
        sonde_stretch_pop(SONDE_KIND_USER);
    return next ? next() : -1;
}

uint64_t roctxRangeStartA(const char *message)
{
    static struct sonde_interposed self = {.region.name = "roctxRangeStartA"};
    uint64_t (*next)(const char *) =
        (uint64_t(*)(const char *))sonde_interposed_next(&self, SONDE_CALLER());
    uint64_t id = next ? next(message) : 0;
    if (self.measured)
        sonde_range_start(&owner, id, region_of(message), SONDE_CALLER());
    return id;
}

void roctxRangeStop(uint64_t id)
{
    static struct sonde_interposed self = {.region.name = "roctxRangeStop"};
    void (*next)(uint64_t) = (void (*)(uint64_t))sonde_interposed_next(&self, SONDE_CALLER());
    if (self.measured)
        sonde_range_end(&owner, id);
    if (next)
        next(id);
}
