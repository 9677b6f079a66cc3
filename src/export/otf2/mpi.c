/* The records of messages and collectives. */
#include "export/otf2/archive.h"

static struct sonde_volume collective_volume(const struct sonde_otf2 *otf2,
                                             const struct sonde_part *part)
{
    const struct sonde_comm *comm = &otf2->timeline.run->comms[part->meeting->comm];
    uint64_t seat = (uint64_t)(part - part->meeting->parts);
    uint64_t peers = comm->remote_size && seat < comm->size ? comm->remote_size : comm->size;
    return sonde_scorep_volume(sonde_otf2_call_at(otf2, part->begin.node)->fanout,
                               (struct sonde_company){seat, peers, comm->remote_size != 0},
                               (struct sonde_volume){part->sent, part->received});
}

static uint32_t root_of(const struct sonde_part *part)
{
    switch (part->peer) {
    case SONDE_NO_ROOT:
        return OTF2_COLLECTIVE_ROOT_NONE;
    case SONDE_IS_ROOT:
        return OTF2_COLLECTIVE_ROOT_SELF;
    case SONDE_BESIDE_ROOT:
        return OTF2_COLLECTIVE_ROOT_THIS_GROUP;
    default:
        return (uint32_t)part->peer;
    }
}

/* OTF2 has no operation for a neighbourhood's collective, and a persistent one's is not known. */
static bool has_operation(const struct sonde_otf2 *otf2, const struct sonde_part *part)
{
    return sonde_otf2_call_at(otf2, part->begin.node)->action == SONDE_OTF2_COLLECTIVE;
}

static bool is_of_shmem(const struct sonde_otf2 *otf2, const struct sonde_part *part)
{
    return sonde_otf2_call_at(otf2, part->begin.node)->paradigm == OTF2_PARADIGM_SHMEM;
}

void sonde_otf2_mpi_begin(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                          const struct sonde_part *part, OTF2_TimeStamp time)
{
    const struct sonde_meeting *meeting = part->meeting;
    OTF2_EvtWriter *writer = sonde_otf2_lane(otf2, lane)->writer;
    OTF2_CommRef comm = otf2->mpi_comms[meeting->comm];
    uint32_t peer = (uint32_t)part->peer, tag = (uint32_t)meeting->tag;
    if (meeting->kind == SONDE_MEETING_COLLECTIVE) {
        if (has_operation(otf2, part) && is_of_shmem(otf2, part))
            OTF2_EvtWriter_RmaCollectiveBegin(writer, NULL, time);
        else if (has_operation(otf2, part) && part->request)
            OTF2_EvtWriter_NonBlockingCollectiveRequest(writer, NULL, time, part->request);
        else if (has_operation(otf2, part))
            OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, time);
    } else if (part == &meeting->parts[SONDE_RECEIVER]) {
        if (part->request)
            OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, time, part->request);
    } else if (part->request) {
        OTF2_EvtWriter_MpiIsend(writer, NULL, time, peer, comm, tag, part->sent, part->request);
    } else {
        OTF2_EvtWriter_MpiSend(writer, NULL, time, peer, comm, tag, part->sent);
    }
}

static void end_collective(const struct sonde_otf2 *otf2, OTF2_EvtWriter *writer,
                           const struct sonde_part *part, OTF2_TimeStamp time)
{
    OTF2_CollectiveOp operation = sonde_otf2_call_at(otf2, part->begin.node)->code;
    OTF2_CommRef comm = otf2->mpi_comms[part->meeting->comm];
    struct sonde_volume volume = collective_volume(otf2, part);
    if (part->request)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(writer, NULL, time, operation, comm,
                                                     root_of(part), volume.sent, volume.received,
                                                     part->request);
    else
        OTF2_EvtWriter_MpiCollectiveEnd(writer, NULL, time, operation, comm, root_of(part),
                                        volume.sent, volume.received);
}

void sonde_otf2_mpi_end(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                        const struct sonde_part *part, OTF2_TimeStamp time)
{
    const struct sonde_meeting *meeting = part->meeting;
    OTF2_EvtWriter *writer = sonde_otf2_lane(otf2, lane)->writer;
    OTF2_CommRef comm = otf2->mpi_comms[meeting->comm];
    uint32_t peer = (uint32_t)part->peer, tag = (uint32_t)meeting->tag;
    if (meeting->kind == SONDE_MEETING_COLLECTIVE) {
        if (has_operation(otf2, part) && is_of_shmem(otf2, part))
            sonde_otf2_rma_end_collective(otf2, lane, part, root_of(part),
                                          collective_volume(otf2, part), time);
        else if (has_operation(otf2, part))
            end_collective(otf2, writer, part, time);
    } else if (part == &meeting->parts[SONDE_SENDER]) {
        if (part->request)
            OTF2_EvtWriter_MpiIsendComplete(writer, NULL, time, part->request);
    } else if (part->request) {
        OTF2_EvtWriter_MpiIrecv(writer, NULL, time, peer, comm, tag, part->received, part->request);
    } else {
        OTF2_EvtWriter_MpiRecv(writer, NULL, time, peer, comm, tag, part->received);
    }
}
