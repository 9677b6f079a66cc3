#include "export/scorep_volume.h"

#include "analysis/replay/roles.h"

enum sonde_fanout sonde_fanout_of(const struct sonde_function *function)
{
    static const struct {
        const char *stem;
        enum sonde_fanout fanout;
    } known[] = {
        {"bcast", SONDE_FANOUT_BCAST},           {"reduce", SONDE_FANOUT_REDUCE},
        {"reduce_scatter", SONDE_FANOUT_REDUCE}, {"reduce_scatter_block", SONDE_FANOUT_REDUCE},
        {"allreduce", SONDE_FANOUT_ALLREDUCE},   {"allgather", SONDE_FANOUT_ALLGATHER},
        {"allgatherv", SONDE_FANOUT_ALLGATHER},  {"scan", SONDE_FANOUT_SCAN},
        {"exscan", SONDE_FANOUT_EXSCAN},
    };
    for (size_t i = 0; function->kind == SONDE_KIND_MPI && i < SONDE_COUNT_OF(known); i++) {
        if (sonde_mpi_name_is(function->name, known[i].stem))
            return known[i].fanout;
    }
    return SONDE_FANOUT_NONE;
}

struct sonde_volume sonde_scorep_volume(enum sonde_fanout fanout, struct sonde_company company,
                                        struct sonde_volume own)
{
    uint64_t peers = company.peers;
    uint64_t rank = company.rank;
    switch (fanout) {
    case SONDE_FANOUT_BCAST:
        return (struct sonde_volume){peers * own.sent,
                                     own.received + (company.is_inter ? 0 : own.sent)};
    case SONDE_FANOUT_REDUCE:
        return (struct sonde_volume){own.sent, peers * own.received};
    case SONDE_FANOUT_ALLREDUCE:
        return (struct sonde_volume){peers * own.sent, peers * own.received};
    case SONDE_FANOUT_ALLGATHER:
        return (struct sonde_volume){peers * own.sent, own.received};
    case SONDE_FANOUT_SCAN:
        return (struct sonde_volume){(peers - rank) * own.sent, (rank + 1) * own.sent};
    case SONDE_FANOUT_EXSCAN:
        return (struct sonde_volume){(peers - rank - 1) * own.sent, rank * own.sent};
    case SONDE_FANOUT_NONE:
        break;
    }
    return own;
}
