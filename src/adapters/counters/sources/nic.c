/* A host's network devices. This file chooses them; the others read them. */
#include "adapters/counters/sources/nic.h"

#include "adapters/counters/select.h"
#include "base/suggest.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_DEVICES = 64
};

static struct devices {
    struct sonde_nic chosen[MAX_DEVICES];
    size_t count;
} devices;

static void visit_all(sonde_nic_visitor *visit, void *context)
{
    sonde_interfaces_visit(visit, context);
    sonde_ports_visit(visit, context);
}

struct listing {
    sonde_offer_visitor *visit;
    void *context;
};

static void offer(void *context, const struct sonde_nic *nic)
{
    const struct listing *listing = context;
    char about[64];
    snprintf(about, sizeof about, "%s%s", nic->is_port ? "InfiniBand port" : "Network interface",
             nic->is_active ? "" : "; read only if it is named");
    listing->visit(listing->context, nic->name, about, NULL);
}

static void list(sonde_offer_visitor *visit, void *context)
{
    visit_all(offer, &(struct listing){visit, context});
}

static void choose(const struct sonde_nic *nic)
{
    for (size_t i = 0; i < devices.count; i++) {
        if (strcmp(devices.chosen[i].name, nic->name) == 0)
            return;
    }
    if (devices.count < MAX_DEVICES)
        devices.chosen[devices.count++] = *nic;
    else
        sonde_counters_warn("only 64 network devices of a host were read; see --nic-devices");
}

static void choose_if_active(void *found, const struct sonde_nic *nic)
{
    if (nic->is_active) {
        choose(nic);
        *(bool *)found = true;
    }
}

struct search {
    struct sonde_suggestion suggestion;
    bool found;
    char known[256];
};

/* An InfiniBand adapter's name stands for all of its ports. */
static void choose_if_named(void *context, const struct sonde_nic *nic)
{
    struct search *search = context;
    size_t length = strlen(search->suggestion.typed);
    if (strncmp(nic->name, search->suggestion.typed, length) == 0 &&
        (!nic->name[length] || (nic->is_port && nic->name[length] == ':'))) {
        choose(nic);
        search->found = true;
    }
    sonde_suggest(&search->suggestion, nic->name);
    size_t used = strlen(search->known);
    if (used + strlen(nic->name) + sizeof ", " <= sizeof search->known)
        stpcpy(stpcpy(search->known + used, used ? ", " : ""), nic->name);
}

static bool open_named(const char *name, struct sonde_error *error)
{
    struct search search = {.suggestion.typed = name};
    visit_all(choose_if_named, &search);
    if (search.found)
        return true;
    if (search.suggestion.hint[0])
        return sonde_fail(error, "unknown network device '%s'%s", name, search.suggestion.hint);
    return sonde_fail(error, "unknown network device '%s'; this host has %s", name, search.known);
}

/* In a job, one host may lack a device that the others have: it reads the rest. */
static enum sonde_open_result open_listed(const char *names, struct sonde_error *error)
{
    char name[SONDE_NIC_NAME_SIZE];
    while (sonde_list_next(&names, name, sizeof name)) {
        if (open_named(name, error))
            continue;
        if (!sonde_counters_process())
            return SONDE_OPEN_UNKNOWN;
        sonde_counters_warn(error->text);
    }
    return devices.count ? SONDE_OPENED : SONDE_OPEN_UNKNOWN;
}

static enum sonde_open_result open_devices(const char *name, struct sonde_error *error)
{
    const char *names = *name ? name : sonde_counters_options()->nic_devices;
    if (names)
        return open_listed(names, error);
    bool found = false;
    visit_all(choose_if_active, &found);
    if (found)
        return SONDE_OPENED;
    sonde_fail(error, "no network device but the loopback is active; see --nic-devices");
    return SONDE_OPEN_UNAVAILABLE;
}

static void poll_devices(struct sonde_counter_reading *reading)
{
    if (!sonde_counters_lead_host())
        return;
    for (struct sonde_nic *nic = devices.chosen; nic < devices.chosen + devices.count; nic++) {
        if (nic->is_port) {
            sonde_port_read(nic, reading);
        } else {
            sonde_interface_read(nic, reading);
            sonde_ethtool_read(nic, reading);
        }
    }
}

static void forget(void)
{
    memset(&devices, 0, sizeof devices);
}

const struct sonde_counter_source sonde_nic_source = {
    .name = "nic",
    .about = "A host's network devices; alone, the same as --enable nic",
    .list = list,
    .open = open_devices,
    .needs_prefix = true,
    .poll = poll_devices,
    .keeps_no_descriptor = true,
    .forget = forget,
};
