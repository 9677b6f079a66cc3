/* Follows non-blocking and persistent operations from their start to their completion. Their bytes
 * are booked on the call that started them: at once if known, otherwise when the status tells. */
#ifndef SONDE_ADAPTERS_MPI_ABI_REQUESTS_H
#define SONDE_ADAPTERS_MPI_ABI_REQUESTS_H

#include "adapters/mpi/abi/pending.h"

/* Shares one call's time among the classes of the requests that it served. */
struct sonde_served {
    uint32_t requests[SONDE_CLASS_COUNT];
    uint32_t total;
};

void sonde_served_book(const struct sonde_served *served, struct sonde_call call);

void sonde_request_begun(struct sonde_call call, uintptr_t handle, enum sonde_class call_class,
                         struct sonde_operation operation);
void sonde_request_prepared(MPI_Request request, enum sonde_class call_class,
                            struct sonde_operation operation);
void sonde_requests_started(struct sonde_call call, int count, const MPI_Request *requests);

/* `status` is NULL if the operation failed. Returns its class, SONDE_CLASS_OTHER for a request
 * that sonde did not see begin, or SONDE_CLASS_COUNT for one that was not active. */
enum sonde_class sonde_request_finished(struct sonde_thread *thread, uintptr_t handle,
                                        uint64_t stamp, enum sonde_take how,
                                        const MPI_Status *status);

#endif
