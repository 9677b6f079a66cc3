/* What one MPI operation moves, and how that enters the record. The blocking, non-blocking and
 * persistent forms of a function share one description. */
#ifndef SONDE_ADAPTERS_MPI_ABI_OPERATION_H
#define SONDE_ADAPTERS_MPI_ABI_OPERATION_H

#include "adapters/mpi/abi/identity.h"
#include "adapters/mpi/buffers.h"

/* What only the status of the finished operation can tell. */
enum sonde_outcome {
    SONDE_OUTCOME_KNOWN,
    SONDE_OUTCOME_ARRIVAL, /* `received` */
    SONDE_OUTCOME_READ,    /* `received`, at most `size` */
    SONDE_OUTCOME_WRITTEN, /* `sent`, at most `size` */
};

enum sonde_traffic {
    SONDE_TRAFFIC_MESSAGE = 1 << SONDE_PEER_P2P,
    SONDE_TRAFFIC_PUT = 1 << SONDE_PEER_RMA_PUT,
    SONDE_TRAFFIC_GET = 1 << SONDE_PEER_RMA_GET,
};

/* What a trace needs besides, to match the operation with its partners. */
struct sonde_envelope {
    uint8_t event; /* SONDE_EVENT_SEND, _COLLECTIVE or _RMA, with `rank` and `tag`; or 0 */
    bool receives; /* a message, from `source` with `source_tag` */
    bool partitioned;
    int rank, tag;
    int source, source_tag;
    uint64_t probe_id; /* of the matched probe that took the receive's turn, or 0 */
};

struct sonde_operation {
    uint64_t sent, received;
    uint64_t size, volume; /* as struct sonde_rec_transfers defines them */
    uint64_t peer; /* union sonde_peer_key, which as a member would keep the struct in memory */
    uint32_t comm;
    uint8_t flags;   /* enum sonde_transfer_flag */
    uint8_t traffic; /* enum sonde_traffic, with `peer` */
    uint8_t outcome; /* enum sonde_outcome */
    struct sonde_envelope envelope;
};

/* `comm` may be NULL. */
SONDE_HOT struct sonde_operation sonde_operation(const struct sonde_comm *comm, uint64_t sent,
                                                 uint64_t received, uint64_t size)
{
    return (struct sonde_operation){.sent = sent,
                                    .received = received,
                                    .size = size,
                                    .volume = size,
                                    .comm = comm ? comm->id : 0};
}

SONDE_HOT struct sonde_operation sonde_without_data(const struct sonde_comm *comm)
{
    struct sonde_operation operation = sonde_operation(comm, 0, 0, 0);
    operation.flags = SONDE_TRANSFER_NO_DATA;
    return operation;
}

/* `other` is NULL in a call with one buffer. */
SONDE_HOT struct sonde_operation sonde_with_buffers(struct sonde_operation operation,
                                                    const void *buffer, const void *other)
{
    sonde_buffer_test *is_on_device = sonde_mpi_is_on_device;
    if (SONDE_UNLIKELY(is_on_device) && (is_on_device(buffer) || is_on_device(other)))
        operation.flags |= SONDE_TRANSFER_ON_DEVICE;
    return operation;
}

/* Fills in what the status tells. `status` is NULL where there is none, or it is not valid. */
SONDE_HOT void sonde_operation_settle(struct sonde_operation *operation, const MPI_Status *status)
{
    if (operation->outcome == SONDE_OUTCOME_KNOWN)
        return;
    uint64_t bytes = status ? sonde_status_bytes(status) : 0;
    if (operation->outcome == SONDE_OUTCOME_ARRIVAL) {
        operation->received = bytes && !sonde_status_cancelled(status) ? bytes : 0;
        operation->volume += operation->received;
        if (operation->flags & SONDE_TRANSFER_INBOUND)
            operation->size = operation->received;
        return;
    }
    operation->size = operation->volume = bytes < operation->size ? bytes : operation->size;
    if (operation->outcome == SONDE_OUTCOME_READ)
        operation->received = operation->size;
    else
        operation->sent = operation->size;
}

SONDE_HOT void sonde_count_peer(struct sonde_thread *thread, struct sonde_path *path,
                                uint64_t peer_word, enum sonde_peer_kind kind, uint64_t bytes)
{
    union sonde_peer_key peer = {peer_word};
    peer.kind = kind;
    if (SONDE_UNLIKELY(path->peer->key != peer.word || path->peer->entry.type != SONDE_REC_PEER))
        path->peer =
            sonde_tally(thread, SONDE_REC_PEER, 0, peer.word, sizeof(struct sonde_rec_peer));
    struct sonde_rec_peer *tally = (struct sonde_rec_peer *)path->peer;
    tally->messages++;
    tally->bytes += bytes;
}

/* Adds the operation to the matrix. */
SONDE_HOT void sonde_count_traffic(struct sonde_thread *thread, struct sonde_path *path,
                                   const struct sonde_operation *operation)
{
    if (operation->traffic & SONDE_TRAFFIC_MESSAGE)
        sonde_count_peer(thread, path, operation->peer, SONDE_PEER_P2P, operation->sent);
    if (operation->traffic & SONDE_TRAFFIC_PUT)
        sonde_count_peer(thread, path, operation->peer, SONDE_PEER_RMA_PUT, operation->sent);
    if (operation->traffic & SONDE_TRAFFIC_GET)
        sonde_count_peer(thread, path, operation->peer, SONDE_PEER_RMA_GET, operation->received);
}

SONDE_HOT uint64_t sonde_transfer_key(const struct sonde_operation *operation)
{
    bool over = operation->size >= sonde_mpi.threshold;
    union sonde_transfer_key key = {.comm = operation->comm,
                                    .size_bin = sonde_size_bin(operation->size),
                                    .volume_bin = sonde_size_bin(operation->volume),
                                    .flags = operation->flags |
                                             (over ? SONDE_TRANSFER_OVER_THRESHOLD : 0)};
    return key.word;
}

/* With its size, all that decides an operation's tally; never 0. */
SONDE_HOT uint64_t sonde_transfer_sort(const struct sonde_operation *operation)
{
    return (uint64_t)operation->comm << 16 | (uint64_t)operation->flags << 8 | 1;
}

/* Whether the operation is just like the path's last one, as in most loops. */
SONDE_HOT bool sonde_transfer_repeats(const struct sonde_path *path,
                                      const struct sonde_operation *operation)
{
    return SONDE_LIKELY(operation->volume == operation->size) &&
           SONDE_LIKELY(path->last_sort == sonde_transfer_sort(operation)) &&
           SONDE_LIKELY(path->last_amount == operation->size);
}

SONDE_HOT void sonde_count_transfer(struct sonde_thread *thread, struct sonde_path *path,
                                    const struct sonde_operation *operation, uint64_t ticks)
{
    struct sonde_rec_transfers *tally = (struct sonde_rec_transfers *)path->detail;
    if (SONDE_UNLIKELY(!sonde_transfer_repeats(path, operation))) {
        tally = sonde_path_detail(thread, path, SONDE_REC_TRANSFERS, sonde_transfer_key(operation),
                                  sizeof *tally);
        sonde_tally_extremes(&tally->inverted_min_size, &tally->max_size, operation->size);
        path->last_amount = operation->size;
        path->last_sort = operation->volume == operation->size ? sonde_transfer_sort(operation) : 0;
    }
    tally->size += operation->size;
    tally->volume += operation->volume;
    tally->ticks += ticks;
    tally->count++;
}

/* Books a settled operation on a path of the calling thread, with `ticks` as its time. */
SONDE_HOT void sonde_operation_book(struct sonde_thread *thread, struct sonde_path *path,
                                    const struct sonde_operation *operation, uint64_t ticks)
{
    path->calls->bytes_sent += operation->sent;
    path->calls->bytes_received += operation->received;
    sonde_count_transfer(thread, path, operation, ticks);
    sonde_count_traffic(thread, path, operation);
}

#endif
