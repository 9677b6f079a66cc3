/* The statistics of an interface's driver, as `ethtool -S` shows them, with the queues summed. */
#include "adapters/counters/sources/nic.h"

#include "base/file.h"
#include "base/map.h"
#include "base/pages.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* The kernel writes as many values as the device has by then, whatever room it is told of, so every
 * buffer is this large. Pages cost nothing until they are touched. */
enum {
    MOST_VALUES = 1 << 16
};

struct sonde_ethtool {
    uint32_t value_count, sum_count;
    uint32_t sum_of[MOST_VALUES]; /* by value: an index into `sums`; 0 for one that is left out */
    struct {
        struct sonde_counter *counter;
        uint64_t value;
    } sums[MOST_VALUES + 1];
    uint64_t answer[MOST_VALUES * (ETH_GSTRING_LEN / sizeof(uint64_t)) + 2];
};

static bool ask_driver(int fd, const struct sonde_nic *nic, void *command)
{
    struct ifreq request = {.ifr_data = command};
    memcpy(request.ifr_name, nic->name, sizeof request.ifr_name - 1);
    return ioctl(fd, SIOCETHTOOL, &request) == 0;
}

static uint32_t count_values(int fd, const struct sonde_nic *nic)
{
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    return ask_driver(fd, nic, &driver) && driver.n_stats <= MOST_VALUES / 2 ? driver.n_stats : 0;
}

static struct sonde_counter *define(const struct sonde_nic *nic, const char *name)
{
    char summed[SONDE_NIC_NAME_SIZE];
    if (!*name || strcmp(name, "peer_ifindex") == 0)
        return NULL;
    bool is_of_queue = sonde_nic_queue_name(name, summed);
    struct sonde_counter_info info = sonde_nic_counter(nic, is_of_queue ? summed : name);
    info.object = is_of_queue ? "driver's queues" : "driver";
    return sonde_counter_define(&info);
}

static bool learn_names(int fd, const struct sonde_nic *nic)
{
    struct sonde_ethtool *ethtool = nic->ethtool;
    struct ethtool_gstrings *names = (void *)ethtool->answer;
    *names = (struct ethtool_gstrings){.cmd = ETHTOOL_GSTRINGS, .string_set = ETH_SS_STATS};
    if (!ask_driver(fd, nic, names))
        return false;
    struct sonde_map sums = {0};
    ethtool->value_count = names->len;
    ethtool->sum_count = 0;
    for (size_t i = 0; i < names->len; i++) {
        char name[ETH_GSTRING_LEN + 1] = "";
        memcpy(name, names->data + i * ETH_GSTRING_LEN, ETH_GSTRING_LEN);
        struct sonde_counter *counter = define(nic, name + strspn(name, " "));
        uint32_t sum = (uint32_t)sonde_map_get(&sums, (uintptr_t)counter, 0);
        if (counter && !sum &&
            sonde_map_put(&sums, (uintptr_t)counter, 0, ethtool->sum_count + 1)) {
            sum = ++ethtool->sum_count;
            ethtool->sums[sum].counter = counter;
        }
        ethtool->sum_of[i] = sum;
    }
    sonde_map_free(&sums);
    return true;
}

static void read_values(int fd, struct sonde_nic *nic, struct sonde_counter_reading *reading)
{
    uint32_t count = count_values(fd, nic);
    if (!count || (!nic->ethtool && !(nic->ethtool = sonde_pages_alloc(sizeof *nic->ethtool))))
        return;
    struct sonde_ethtool *ethtool = nic->ethtool;
    if (count != ethtool->value_count && !learn_names(fd, nic))
        return;
    struct ethtool_stats *values = (void *)ethtool->answer;
    *values = (struct ethtool_stats){.cmd = ETHTOOL_GSTATS, .n_stats = count};
    if (!ask_driver(fd, nic, values) || values->n_stats != ethtool->value_count)
        return;
    for (uint32_t sum = 1; sum <= ethtool->sum_count; sum++)
        ethtool->sums[sum].value = 0;
    for (uint32_t i = 0; i < values->n_stats; i++)
        ethtool->sums[ethtool->sum_of[i]].value += values->data[i];
    for (uint32_t sum = 1; sum <= ethtool->sum_count; sum++)
        sonde_counter_put(reading, ethtool->sums[sum].counter, ethtool->sums[sum].value);
}

void sonde_ethtool_read(struct sonde_nic *nic, struct sonde_counter_reading *reading)
{
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return;
    read_values(fd, nic, reading);
    sonde_file_close(fd);
}
