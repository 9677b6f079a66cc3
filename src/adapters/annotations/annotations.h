/* What the files of this adapter share. The functions that programs call are those of struct
 * sonde_abi, which annotate_abi.h describes. */
#ifndef SONDE_ADAPTERS_ANNOTATIONS_ANNOTATIONS_H
#define SONDE_ADAPTERS_ANNOTATIONS_ANNOTATIONS_H

#include "runtime/thread.h"
#include "runtime/tree.h"
#include "sonde/annotate_abi.h"

/* adapter.c */

/* Starts the record of a process that has none yet, such as the child of a fork. False if nothing
 * is to be recorded. The guard is not set. */
bool sonde_user_is_ready(void);

/* A call of the program's. Where `thread` is not NULL, the guard is busy until it has ended. */
struct sonde_user_call {
    struct sonde_thread *thread;
    enum sonde_guard guard;
    int saved_errno;
};

struct sonde_user_call sonde_user_call_begin(void);
void sonde_user_call_end(struct sonde_user_call call);

/* Copies as much of the program's text, which may be NULL, as `size` holds. Returns its length. */
size_t sonde_user_copy(char *copy, size_t size, const char *text, size_t length);

/* One lock, and memory that is never freed, for all definitions. The guard is busy. */
void sonde_user_lock(void);
void sonde_user_unlock(void);
void *sonde_user_alloc(size_t size);

/* regions.c */

const struct sonde_abi_region *sonde_user_define(const char *name, size_t length, unsigned flags,
                                                 const char *file);
const struct sonde_abi_region *sonde_user_find(const char *name, size_t length, unsigned flags,
                                               const char *file);
void sonde_user_regions_start(void);
void sonde_user_regions_finish(void);
void sonde_user_regions_thread_end(void);
void sonde_user_regions_forget(bool was_locked);

/* parameters.c */

void sonde_user_text_parameter(const char *name, size_t length, const char *value,
                               size_t value_length);
void sonde_user_signed_parameter(const char *name, size_t length, int64_t value);
void sonde_user_unsigned_parameter(const char *name, size_t length, uint64_t value);

/* Splits the innermost region by how often the thread has entered it. */
void sonde_user_next_instance(const struct sonde_region *region);
void sonde_user_parameters_thread_end(void);
void sonde_user_parameters_forget(void);

/* metrics.c */

struct sonde_abi_metric *sonde_user_metric(const char *name, size_t length, const char *unit,
                                           size_t unit_length, unsigned kind);
void sonde_user_value(struct sonde_abi_metric *metric, double value);
void sonde_user_metrics_forget(void);

/* topologies.c */

struct sonde_abi_topology *sonde_user_topology(const char *name, size_t length, int axis_count);
void sonde_user_axis(struct sonde_abi_topology *topology, const char *name, size_t length, int size,
                     int periodic);
void sonde_user_position(struct sonde_abi_topology *topology, int count, const int *coordinates);
void sonde_user_topologies_forget(void);

#endif
