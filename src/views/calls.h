/* Keys that add up the profile by function, call site, path, source line or binary. */
#ifndef SONDE_VIEWS_CALLS_H
#define SONDE_VIEWS_CALLS_H

#include "views/groups.h"

/* In text, before the name of work whose time is not the host's. */
#define SONDE_DEVICE_MARK "[device] "

struct sonde_key sonde_key_by_function(const struct sonde_groups *groups, uint32_t node);
struct sonde_key sonde_key_by_site(const struct sonde_groups *groups,
                                   uint32_t node); /* of a call */
struct sonde_key sonde_key_by_path(const struct sonde_groups *groups, uint32_t node);
struct sonde_key sonde_key_by_line(const struct sonde_groups *groups, uint32_t id);
struct sonde_key sonde_key_by_object(const struct sonde_groups *groups, uint32_t id);

/* Its name, which in text has SONDE_DEVICE_MARK where it applies. */
void sonde_put_function(struct sonde_table *table, const struct sonde_function *function,
                        bool for_text);

/* The view paths in text. */
sonde_view_builder sonde_build_tree;

/* The place that made the measured call at `node`. For a thread or I/O call it is the one above the
 * language's library, since every std::mutex of a program would otherwise have the same site.
 * Device work has the site of its launch. */
const struct sonde_node *sonde_call_site(const struct sonde_run *run, uint32_t node);

#endif
