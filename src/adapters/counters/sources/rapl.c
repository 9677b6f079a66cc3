/* The energy that a host's processors and memory use, from the kernel's powercap zones. */
#include "adapters/counters/source.h"
#include "adapters/counters/sources/sysfs_files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define ZONE_PREFIX "intel-rapl:" /* AMD's processors have it too */

enum {
    MAX_ZONES = 64,
    LONGEST_NAME = 64
};

struct zone {
    char folder[LONGEST_NAME];
    char name[2 * LONGEST_NAME]; /* "package-0", or "package-0/dram" for one within it */
    uint64_t limit;
    int failure; /* an errno, or 0 */
    bool wanted;
    struct sonde_counter *counter;
};

static struct rapl {
    char root[PATH_MAX];
    struct zone zones[MAX_ZONES];
    size_t count;
} rapl;

static bool read_zone(const char *zone, const char *file, uint64_t *number)
{
    char folder[PATH_MAX];
    return sonde_path(folder, "%s/%s", rapl.root, zone) && sonde_sysfs_number(folder, file, number);
}

static void read_name(const char *zone, size_t length, char name[LONGEST_NAME])
{
    char folder[PATH_MAX];
    if (!sonde_path(folder, "%s/%.*s", rapl.root, (int)length, zone) ||
        !sonde_sysfs_text(folder, "name", name, LONGEST_NAME))
        snprintf(name, LONGEST_NAME, "%.*s", (int)length, zone);
}

static bool add_zone(void *context, const char *folder)
{
    (void)context;
    if (strncmp(folder, ZONE_PREFIX, strlen(ZONE_PREFIX)) != 0 || strlen(folder) >= LONGEST_NAME)
        return true;
    struct zone *zone = &rapl.zones[rapl.count++];
    char outer[LONGEST_NAME] = "";
    char inner[LONGEST_NAME];
    const char *colon = strchr(folder + strlen(ZONE_PREFIX), ':');
    if (colon)
        read_name(folder, (size_t)(colon - folder), outer);
    read_name(folder, strlen(folder), inner);
    snprintf(zone->folder, sizeof zone->folder, "%s", folder);
    snprintf(zone->name, sizeof zone->name, "%s%s%s", outer, colon ? "/" : "", inner);
    uint64_t energy = 0;
    if (!read_zone(folder, "energy_uj", &energy) ||
        !read_zone(folder, "max_energy_range_uj", &zone->limit))
        zone->failure = errno;
    return rapl.count < MAX_ZONES;
}

static void find_zones(void)
{
    if (!rapl.root[0] && sonde_path(rapl.root, "%s/class/powercap", sonde_sysfs_root()))
        sonde_directory_visit(rapl.root, add_zone, NULL);
}

static const char *problem(const struct zone *zone)
{
    if (!zone)
        return "this machine has no RAPL zone in /sys/class/powercap";
    if (zone->failure == EACCES)
        return "only root may read energy_uj in /sys/class/powercap";
    return zone->failure ? "energy_uj in /sys/class/powercap cannot be read" : NULL;
}

static void list(sonde_offer_visitor *visit, void *context)
{
    find_zones();
    if (!rapl.count)
        visit(context, "energy", "Energy of every zone", problem(NULL));
    for (size_t i = 0; i < rapl.count; i++)
        visit(context, rapl.zones[i].name, "Energy of this zone", problem(&rapl.zones[i]));
}

static enum sonde_open_result open_zones(const char *name, struct sonde_error *error)
{
    find_zones();
    const struct zone *failed = NULL;
    bool opened = false;
    for (struct zone *zone = rapl.zones; zone < rapl.zones + rapl.count; zone++) {
        if (*name && strcmp(name, "energy") != 0 && strcmp(name, zone->name) != 0)
            continue;
        zone->wanted = true;
        opened |= !zone->failure;
        failed = zone->failure ? zone : failed;
    }
    if (opened)
        return SONDE_OPENED;
    if (rapl.count && !failed)
        return SONDE_OPEN_UNKNOWN;
    sonde_fail(error, "%s", problem(failed));
    return SONDE_OPEN_UNAVAILABLE;
}

static void poll_zones(struct sonde_counter_reading *reading)
{
    if (!sonde_counters_lead_host())
        return;
    for (struct zone *zone = rapl.zones; zone < rapl.zones + rapl.count; zone++) {
        if (!zone->wanted)
            continue;
        if (!zone->counter)
            zone->counter =
                sonde_counter_define(&(struct sonde_counter_info){.source = "rapl",
                                                                  .name = "energy",
                                                                  .unit = "J",
                                                                  .device = zone->name,
                                                                  .scope = SONDE_SCOPE_HOST,
                                                                  .scale = 1e-6,
                                                                  .limit = zone->limit});
        uint64_t energy = 0;
        if (zone->failure)
            sonde_counter_fail(zone->counter, problem(zone));
        else if (read_zone(zone->folder, "energy_uj", &energy))
            sonde_counter_put(reading, zone->counter, energy);
    }
}

static void forget(void)
{
    memset(&rapl, 0, sizeof rapl);
}

const struct sonde_counter_source sonde_rapl_source = {
    .name = "rapl",
    .about = "Energy of a host's processors and memory",
    .list = list,
    .open = open_zones,
    .needs_prefix = true,
    .poll = poll_zones,
    .keeps_no_descriptor = true,
    .forget = forget,
};
