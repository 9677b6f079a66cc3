/* Darshan's AutoPerf MPI module, version 1: a header record, then one record for each rank. */
#include "analysis/tallies.h"
#include "base/alloc.h"
#include "export/darshan/module.h"
#include "export/spread.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
static const char *const operations[] = {
    "Send", "Ssend", "Rsend", "Bsend", "Recv", "Sendrecv", "Sendrecv_replace",
    "Isend", "Issend", "Irsend", "Ibsend", "Irecv",
    "Probe", "Iprobe", "Test", "Testany", "Testall", "Testsome",
    "Wait", "Waitany", "Waitall", "Waitsome",
    "Barrier", "Ibarrier",
    "Bcast", "Gather", "Gatherv", "Scatter", "Scatterv", "Scan", "Exscan", "Allgather",
    "Allgatherv", "Reduce", "Allreduce", "Reduce_scatter", "Alltoall", "Alltoallv", "Alltoallw",
    "Ibcast", "Igather", "Igatherv", "Iscatter", "Iscatterv", "Iscan", "Iexscan", "Iallgather",
    "Iallgatherv", "Ireduce", "Iallreduce", "Ireduce_scatter", "Ialltoall", "Ialltoallv",
    "Ialltoallw",
    "Put", "Get", "Accumulate", "Get_accumulate",
    "Fetch_and_op", "Compare_and_swap",
    "Win_fence", "Win_start", "Win_complete", "Win_post", "Win_wait", "Win_test", "Win_lock",
    "Win_unlock", "Win_unlock_all", "Win_flush", "Win_flush_all", "Win_flush_local",
    "Win_flush_local_all", "Win_sync",
};
/* clang-format on */

/* Places in `operations`. */
enum {
    PROBE = 12,
    BARRIER = 22,
    BCAST = 24,
    IBCAST = 39,
    FETCH_AND_OP = 58,
    OPERATION_COUNT = 74,
};
_Static_assert(SONDE_COUNT_OF(operations) == OPERATION_COUNT, "the operations of APMPI");

enum {
    BIN_COUNT = 6
};

static const uint64_t bin_ends[BIN_COUNT] = {256, 1 << 10, 8 << 10, 256 << 10, 1 << 20, UINT64_MAX};

/* Darshan's hashes of the two names. */
static const uint64_t header_id = UINT64_C(7713204788897956166);
static const uint64_t rank_id = UINT64_C(2250748219237254214);

struct header_record {
    uint64_t id;
    int64_t rank;
    int64_t magic;
    uint32_t has_sync, padding;
    double time_variance, sync_variance;
};

struct rank_record {
    uint64_t id;
    int64_t rank;
    uint64_t counters[396];
    struct {
        double total, min, max;
    } times[OPERATION_COUNT];
    double sync_times[1 + IBCAST - BCAST];
    double total_time, total_sync_time;
    char processor[128];
};
_Static_assert(sizeof(struct rank_record) == 5232, "a rank's record in APMPI version 1");

struct operation {
    struct sonde_calls calls;
    uint64_t bytes;
    uint64_t bins[BIN_COUNT];
    bool has_sync;
    struct sonde_sync sync;
};

struct module {
    size_t *places; /* by function; OPERATION_COUNT for one that APMPI does not know */
    struct rank_record *records;
    bool has_sync;
};

/* A large-count form is counted with the plain one. */
static size_t place_of(const struct sonde_function *function)
{
    if (function->kind != SONDE_KIND_MPI || strncmp(function->name, "MPI_", 4) != 0)
        return OPERATION_COUNT;
    const char *name = function->name + 4;
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        size_t length = strlen(operations[i]);
        if (!strncmp(name, operations[i], length) &&
            (!name[length] || !strcmp(name + length, "_c")))
            return i;
    }
    return OPERATION_COUNT;
}

static void add_sync(struct operation *operation, const struct sonde_sync *sync)
{
    struct sonde_sync *sum = &operation->sync;
    sum->wait += sync->wait;
    sum->min_transfer =
        operation->has_sync ? fmin(sum->min_transfer, sync->min_transfer) : sync->min_transfer;
    sum->max_transfer = fmax(sum->max_transfer, sync->max_transfer);
    operation->has_sync = true;
}

static void add_tally(struct operation *operation, const struct sonde_tally *tally)
{
    struct sonde_calls calls;
    struct sonde_transfers transfers;
    struct sonde_sync sync;
    if (sonde_tally_calls(tally, &calls)) {
        sonde_calls_add(&operation->calls, &calls);
    } else if (sonde_tally_sync(tally, &sync)) {
        add_sync(operation, &sync);
    } else if (sonde_tally_transfers(tally, &transfers)) {
        size_t bin = 0;
        while (sonde_size_bin_max(transfers.volume_bin) > bin_ends[bin])
            bin++;
        operation->bins[bin] += transfers.count;
        operation->bytes += transfers.volume;
    }
}

/* Returns the next free counter. Readers expect the bins to add up to the calls, so those that
 * moved nothing, like a cancelled receive, go into the first. */
static uint64_t *store_counters(uint64_t *counter, size_t place, const struct operation *operation)
{
    uint64_t unbinned = operation->calls.calls;
    *counter++ = unbinned;
    if ((place >= PROBE && place < BCAST) || place >= FETCH_AND_OP)
        return counter;
    *counter++ = operation->bytes;
    for (size_t bin = 0; bin < BIN_COUNT; bin++) {
        counter[bin] = operation->bins[bin];
        unbinned -= counter[bin] < unbinned ? counter[bin] : unbinned;
    }
    counter[0] += unbinned;
    return counter + BIN_COUNT;
}

static void store_times(struct rank_record *record, size_t place, const struct operation *operation)
{
    record->times[place].total = operation->calls.time;
    record->times[place].min = operation->calls.timed ? operation->calls.min : 0;
    record->times[place].max = operation->calls.timed ? operation->calls.max : 0;
    record->total_time += operation->calls.time;
    if (!operation->has_sync || (place != BARRIER && (place < BCAST || place >= IBCAST)))
        return;
    double wait = fmin(operation->sync.wait, operation->calls.time);
    record->times[place].total -= wait;
    record->times[place].min = operation->sync.min_transfer;
    record->times[place].max = operation->sync.max_transfer;
    record->sync_times[place == BARRIER ? 0 : 1 + place - BCAST] = wait;
    record->total_sync_time += wait;
}

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct module *module = context;
    struct operation sums[OPERATION_COUNT] = {0};
    for (size_t i = 0; i < data->tally_count; i++) {
        size_t place = module->places[data->run->nodes[data->tallies[i].node].function];
        if (place < OPERATION_COUNT)
            add_tally(&sums[place], &data->tallies[i]);
    }

    struct rank_record *record = &module->records[data->rank - data->run->ranks];
    record->id = rank_id;
    record->rank = data->rank->number;
    uint64_t *counter = record->counters;
    for (size_t place = 0; place < OPERATION_COUNT; place++) {
        counter = store_counters(counter, place, &sums[place]);
        store_times(record, place, &sums[place]);
        module->has_sync = module->has_sync || sums[place].has_sync;
    }
    const char *processor = sonde_process_property(data->rank->process, "mpi.processor");
    snprintf(record->processor, sizeof record->processor, "%s",
             processor ? processor : data->rank->process->host);
}

static struct header_record header_of(const struct module *module, size_t count)
{
    struct sonde_rank_spread time = {0};
    struct sonde_rank_spread sync = {0};
    for (const struct rank_record *record = module->records; record < module->records + count;
         record++) {
        sonde_rank_spread_add(&time, (uint32_t)record->rank, record->total_time);
        sonde_rank_spread_add(&sync, (uint32_t)record->rank, record->total_sync_time);
    }
    return (struct header_record){.id = header_id,
                                  .magic = 0x41504D5049,
                                  .has_sync = module->has_sync,
                                  .time_variance = sonde_rank_variance(&time),
                                  .sync_variance = sonde_rank_variance(&sync)};
}

bool sonde_darshan_apmpi(struct sonde_run *run, const struct sonde_darshan_output *output,
                         struct sonde_error *error)
{
    if (!run->uses_mpi)
        return true;
    struct module module = {sonde_calloc(run->function_count, sizeof *module.places),
                            sonde_calloc(run->rank_count, sizeof *module.records), false};
    for (size_t i = 0; i < run->function_count; i++)
        module.places[i] = place_of(&run->functions[i]);

    bool good = sonde_run_visit(run, add_rank, &module, error);
    if (good) {
        struct header_record header = header_of(&module, run->rank_count);
        fwrite(&header, sizeof header, 1, output->records);
        fwrite(module.records, sizeof *module.records, run->rank_count, output->records);
        sonde_darshan_name(output, header_id, "darshan-apmpi-header");
        sonde_darshan_name(output, rank_id, "APMPI");
    }
    free(module.places);
    free(module.records);
    return good;
}
