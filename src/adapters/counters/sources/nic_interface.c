/* The kernel's statistics of a network interface. They come by netlink, which answers for the
 * process's own network namespace: sysfs may show another's. */
#include "adapters/counters/sources/nic.h"

#include "base/file.h"

#include <errno.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* In the order of struct rtnl_link_stats64. */
static const char *const names[] = {
    "rx_packets",        "tx_packets",        "rx_bytes",         "tx_bytes",
    "rx_errors",         "tx_errors",         "rx_dropped",       "tx_dropped",
    "multicast",         "collisions",        "rx_length_errors", "rx_over_errors",
    "rx_crc_errors",     "rx_frame_errors",   "rx_fifo_errors",   "rx_missed_errors",
    "tx_aborted_errors", "tx_carrier_errors", "tx_fifo_errors",   "tx_heartbeat_errors",
    "tx_window_errors",
};

static bool is_active(int fd, const char *name)
{
    struct ifreq request = {0};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    return ioctl(fd, SIOCGIFFLAGS, &request) == 0 &&
           (request.ifr_flags & (IFF_UP | IFF_RUNNING | IFF_LOOPBACK)) == (IFF_UP | IFF_RUNNING);
}

void sonde_interfaces_visit(sonde_nic_visitor *visit, void *context)
{
    struct if_nameindex *all = if_nameindex();
    if (!all)
        return;
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    for (const struct if_nameindex *one = all; one->if_name; one++) {
        struct sonde_nic nic = {.is_active = is_active(fd, one->if_name)};
        snprintf(nic.name, sizeof nic.name, "%s", one->if_name);
        visit(context, &nic);
    }
    if (fd >= 0)
        sonde_file_close(fd);
    if_freenameindex(all);
}

static bool ask_kernel(int fd, unsigned index, uint64_t values[SONDE_COUNT_OF(names)])
{
    struct message {
        struct nlmsghdr header;
        struct if_stats_msg about;
        struct rtattr attribute;
        char values[512];
    } message = {
        .header = {offsetof(struct message, attribute), RTM_GETSTATS, NLM_F_REQUEST, 0, 0},
        .about = {.ifindex = index, .filter_mask = IFLA_STATS_FILTER_BIT(IFLA_STATS_LINK_64)}};
    if (send(fd, &message, message.header.nlmsg_len, 0) < 0)
        return false;
    ssize_t size = recv(fd, &message, sizeof message, MSG_DONTWAIT);
    size_t needed = SONDE_COUNT_OF(names) * sizeof *values;
    errno = EPROTO;
    if (size < (ssize_t)(offsetof(struct message, values) + needed) ||
        message.header.nlmsg_type != RTM_NEWSTATS ||
        message.attribute.rta_type != IFLA_STATS_LINK_64)
        return false;
    memcpy(values, message.values, needed);
    return true;
}

void sonde_interface_read(const struct sonde_nic *nic, struct sonde_counter_reading *reading)
{
    uint64_t values[SONDE_COUNT_OF(names)];
    unsigned index = if_nametoindex(nic->name);
    int fd = index ? socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE) : -1;
    bool was_read = fd >= 0 && ask_kernel(fd, index, values);
    if (fd >= 0)
        sonde_file_close(fd);
    if (!was_read) {
        struct sonde_error warning;
        sonde_fail(&warning, "some readings of the network device %s failed: %s", nic->name,
                   strerror(errno));
        sonde_counters_warn(warning.text);
    }
    for (size_t i = 0; i < SONDE_COUNT_OF(names); i++) {
        struct sonde_counter_info info = sonde_nic_counter(nic, names[i]);
        struct sonde_counter *counter = sonde_counter_define(&info);
        if (was_read)
            sonde_counter_put(reading, counter, values[i]);
    }
}
