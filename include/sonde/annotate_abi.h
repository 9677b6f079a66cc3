/* How an annotated program reaches sonde without being linked to it. Programs use annotate.h.
 *
 * Under `sonde run` the process has a table of functions by the name SONDE_ABI_SYMBOL. A text comes
 * with its greatest length, and ends earlier at a NUL. Nothing here changes without a new name. */
#ifndef SONDE_ANNOTATE_ABI_H
#define SONDE_ANNOTATE_ABI_H

#include <stddef.h>
#include <stdint.h>

#define SONDE_ABI_SYMBOL "sonde_annotations_1"
#define SONDE_ABI_WHOLE ((size_t)-1)

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SONDE_PER_ITERATION = 1, /* a region with a node for each time that it is entered */
    SONDE_NO_CALLERS = 2     /* a region that hangs directly below the one around it */
};

enum {
    SONDE_SUM = 0,  /* a metric whose values are added up, for each thread and path */
    SONDE_LEVEL = 1 /* one whose values replace each other */
};

/* The start of what sonde keeps about a region. */
struct sonde_abi_region {
    void (*enter)(const struct sonde_abi_region *region);
    void (*leave)(const struct sonde_abi_region *region);
};

struct sonde_abi_metric;
struct sonde_abi_topology;

struct sonde_abi {
    /* `file` may be NULL. `find` yields the first region of that name, and defines only if there
     * is none. */
    const struct sonde_abi_region *(*define)(const char *name, size_t length, unsigned flags,
                                             const char *file);
    const struct sonde_abi_region *(*find)(const char *name, size_t length, unsigned flags,
                                           const char *file);

    void (*text_parameter)(const char *name, size_t length, const char *value, size_t value_length);
    void (*signed_parameter)(const char *name, size_t length, int64_t value);
    void (*unsigned_parameter)(const char *name, size_t length, uint64_t value);

    struct sonde_abi_metric *(*metric)(const char *name, size_t length, const char *unit,
                                       size_t unit_length, unsigned kind);
    void (*value)(struct sonde_abi_metric *metric, double value);

    void (*record)(int on);
    int (*is_recording)(void);
    void (*rewind)(void); /* the program would like a part of its trace to be discarded */

    void (*metadata)(const char *name, size_t length, const char *value, size_t value_length);

    struct sonde_abi_topology *(*topology)(const char *name, size_t length, int axis_count);
    void (*axis)(struct sonde_abi_topology *topology, const char *name, size_t length, int size,
                 int periodic);
    void (*position)(struct sonde_abi_topology *topology, int count, const int *coordinates);
};

#ifdef __cplusplus
}
#endif

#endif
