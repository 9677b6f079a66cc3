/* The releases of UCX that declare these alike: uct_iface_ops_t, uct_iov_t, the start of
 * uct_iface_params_t, ucs_stats_node_t and ucs_stats_class_t. Compare them before adding a release,
 * and check that no transport has come to use `iface_reject`; see interfaces.c. */
#ifndef SONDE_ADAPTERS_UCX_VERSIONS_H
#define SONDE_ADAPTERS_UCX_VERSIONS_H

enum {
    SONDE_UCX_OLDEST_MINOR = 12,
    SONDE_UCX_NEWEST_MINOR = 22
};

/* A macro, since the build uses it in a constant expression. */
#define SONDE_UCX_IS_KNOWN(major, minor)                                                           \
    ((major) == 1 && (minor) >= SONDE_UCX_OLDEST_MINOR && (minor) <= SONDE_UCX_NEWEST_MINOR)

#endif
