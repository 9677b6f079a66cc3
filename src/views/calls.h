/* Keys that add up the profile by function, call site or path. */
#ifndef SONDE_VIEWS_CALLS_H
#define SONDE_VIEWS_CALLS_H

#include "views/groups.h"

struct sonde_key sonde_key_by_function(const struct sonde_groups *groups, uint32_t node);
struct sonde_key sonde_key_by_site(const struct sonde_groups *groups,
                                   uint32_t node); /* of a call */
struct sonde_key sonde_key_by_path(const struct sonde_groups *groups, uint32_t node);

/* The view paths in text. */
sonde_view_builder sonde_build_tree;

#endif
