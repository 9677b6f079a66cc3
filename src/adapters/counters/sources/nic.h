/* The parts of the source "nic". */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_NIC_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_NIC_H

#include "adapters/counters/source.h"

#include <stddef.h>

enum {
    SONDE_NIC_NAME_SIZE = 80
};

/* A network interface such as "eth0", or an InfiniBand port such as "mlx5_0:1". */
struct sonde_nic {
    char name[SONDE_NIC_NAME_SIZE];
    bool is_port;
    bool is_active;
    struct sonde_ethtool *ethtool; /* NULL until it has been read */
};

typedef void sonde_nic_visitor(void *context, const struct sonde_nic *nic);

/* nic_interface.c: the kernel's own statistics */
void sonde_interfaces_visit(sonde_nic_visitor *visit, void *context);
void sonde_interface_read(const struct sonde_nic *nic, struct sonde_counter_reading *reading);

/* nic_ethtool.c: the driver's */
void sonde_ethtool_read(struct sonde_nic *nic, struct sonde_counter_reading *reading);

/* nic_infiniband.c */
void sonde_ports_visit(sonde_nic_visitor *visit, void *context);
void sonde_port_read(const struct sonde_nic *nic, struct sonde_counter_reading *reading);

/* nic_names.c */

/* The name under which a driver's counter of one queue is summed with the other queues', as
 * "rx_queue_bytes" for "rx_queue_3_bytes" or "rx3_bytes". False if it is not one of a queue. */
bool sonde_nic_queue_name(const char *name, char summed[SONDE_NIC_NAME_SIZE]);

/* A host's counter with the unit and the flags that its name suggests. */
struct sonde_counter_info sonde_nic_counter(const struct sonde_nic *nic, const char *name);

#endif
