/* The counters of InfiniBand and RoCE ports, from sysfs. */
#include "adapters/counters/sources/nic.h"
#include "adapters/counters/sources/sysfs_files.h"

#include <stdio.h>
#include <string.h>

#define ADAPTERS "%s/class/infiniband"

/* The widths at which the standard's counters stick. Most adapters keep data and packets in 64
 * bits, and those values pass the limit here without resting on it. */
static const struct {
    const char *name;
    unsigned bits;
} widths[] = {
    {"symbol_error", 16},
    {"link_error_recovery", 8},
    {"link_downed", 8},
    {"port_rcv_errors", 16},
    {"port_rcv_remote_physical_errors", 16},
    {"port_rcv_switch_relay_errors", 16},
    {"port_xmit_discards", 16},
    {"port_xmit_constraint_errors", 8},
    {"port_rcv_constraint_errors", 8},
    {"local_link_integrity_errors", 4},
    {"excessive_buffer_overrun_errors", 4},
    {"VL15_dropped", 16},
    {"port_xmit_data", 32},
    {"port_rcv_data", 32},
    {"port_xmit_packets", 32},
    {"port_rcv_packets", 32},
    {"port_xmit_wait", 32},
};

struct walk {
    sonde_nic_visitor *visit;
    void *context;
    const char *adapter;
};

static bool port_folder(const struct sonde_nic *nic, const char *part, char folder[PATH_MAX])
{
    const char *colon = strrchr(nic->name, ':');
    return colon && sonde_path(folder, ADAPTERS "/%.*s/ports/%s/%s", sonde_sysfs_root(),
                               (int)(colon - nic->name), nic->name, colon + 1, part);
}

static bool visit_port(void *context, const char *port)
{
    const struct walk *walk = context;
    struct sonde_nic nic = {.is_port = true};
    char folder[PATH_MAX];
    char state[32];
    if ((size_t)snprintf(nic.name, sizeof nic.name, "%s:%s", walk->adapter, port) <
            sizeof nic.name &&
        port_folder(&nic, "", folder) && sonde_sysfs_text(folder, "state", state, sizeof state)) {
        nic.is_active = strstr(state, "ACTIVE");
        walk->visit(walk->context, &nic);
    }
    return true;
}

static bool visit_adapter(void *context, const char *adapter)
{
    struct walk *walk = context;
    char folder[PATH_MAX];
    walk->adapter = adapter;
    if (sonde_path(folder, ADAPTERS "/%s/ports", sonde_sysfs_root(), adapter))
        sonde_directory_visit(folder, visit_port, walk);
    return true;
}

void sonde_ports_visit(sonde_nic_visitor *visit, void *context)
{
    char folder[PATH_MAX];
    if (sonde_path(folder, ADAPTERS, sonde_sysfs_root()))
        sonde_directory_visit(folder, visit_adapter, &(struct walk){visit, context, NULL});
}

struct port_reading {
    const struct sonde_nic *nic;
    struct sonde_counter_reading *reading;
    const char *object;
    char folder[PATH_MAX];
};

static void apply_standard(struct sonde_counter_info *info)
{
    for (size_t i = 0; i < SONDE_COUNT_OF(widths); i++) {
        if (strcmp(info->name, widths[i].name) == 0) {
            info->limit = (UINT64_C(1) << widths[i].bits) - 1;
            info->saturates = true;
        }
    }
    if (strcmp(info->name, "port_xmit_data") == 0 || strcmp(info->name, "port_rcv_data") == 0) {
        info->unit = "B";
        info->scale = 4;
    }
}

/* A file that holds no number, such as "N/A (no PMA)", leaves its counter null. */
static bool read_file(void *context, const char *name)
{
    const struct port_reading *port = context;
    if (strcmp(name, "lifespan") == 0)
        return true; /* a setting */
    struct sonde_counter_info info = sonde_nic_counter(port->nic, name);
    info.object = port->object;
    if (!port->object)
        apply_standard(&info);
    struct sonde_counter *counter = sonde_counter_define(&info);
    uint64_t value = 0;
    if (sonde_sysfs_number(port->folder, name, &value))
        sonde_counter_put(port->reading, counter, value);
    return true;
}

void sonde_port_read(const struct sonde_nic *nic, struct sonde_counter_reading *reading)
{
    struct port_reading port = {.nic = nic, .reading = reading};
    if (port_folder(nic, "counters", port.folder))
        sonde_directory_visit(port.folder, read_file, &port);
    port.object = "driver";
    if (port_folder(nic, "hw_counters", port.folder))
        sonde_directory_visit(port.folder, read_file, &port);
}
