/* The record that a rank of the imaginary program would leave. Every time has noise down to its
 * last bit, and samples fall on lines and in an order of their own, as they do in a real run. */
#include "model.h"

#include "base/hash.h"
#include "record/format_comm.h"
#include "record/format_counter.h"
#include "record/format_sample.h"

#include <stdlib.h>
#include <string.h>

enum region {
    INIT = 1,
    FINALIZE,
    SPLIT,
    IRECV,
    ISEND,
    WAITALL,
    ALLREDUCE,
    BCAST,
};

enum {
    WORLD = 1,
    HOST_COMM,
    SAMPLE_RATE = 200,
    SLOW_HOST = 2
};

static const double ticks_per_second = 2.5e9;
static const double init_s = 2, span_s = 600, finalize_s = 0.5;
static const double compute_s = 420; /* of an average rank */

struct maker {
    struct sonde_rec_header *header;
    uint64_t random;
    uint32_t nodes;
    uint32_t routines[ROUTINES]; /* the node that calls each */
    struct totals *totals;
};

/* Within `spread` of 1. */
static double noise(struct maker *maker, double spread)
{
    maker->random = sonde_hash_add(maker->random, 1);
    return 1 + spread * ((double)(maker->random >> 11) * 0x1p-52 - 1);
}

static unsigned pick(struct maker *maker, unsigned count)
{
    return (unsigned)(noise(maker, 1) / 2 * count);
}

static uint64_t ticks(double seconds)
{
    return (uint64_t)(seconds * ticks_per_second);
}

static void *add(struct maker *maker, unsigned type, size_t size)
{
    size_t words = (size + 7) / 8;
    struct sonde_rec_entry *entry =
        memset((char *)maker->header + maker->header->size, 0, 8 * words);
    *entry = (struct sonde_rec_entry){(uint16_t)type, (uint16_t)words};
    maker->header->size += 8 * words;
    return entry;
}

static void *add_tally(struct maker *maker, unsigned type, size_t size, uint32_t node, uint64_t key)
{
    struct sonde_rec_tally *tally = add(maker, type, size);
    *tally = (struct sonde_rec_tally){.entry = tally->entry, .thread = 1, .node = node, .key = key};
    return tally;
}

static void add_property(struct maker *maker, const char *name, const char *value)
{
    size_t name_size = strlen(name) + 1;
    size_t value_size = strlen(value) + 1;
    struct sonde_rec_text *text =
        add(maker, SONDE_REC_PROPERTY, sizeof *text + name_size + value_size);
    memcpy(text->text, name, name_size);
    memcpy(text->text + name_size, value, value_size);
}

static void add_region(struct maker *maker, enum region id, const char *name, uint8_t call_class)
{
    size_t size = strlen(name) + 1;
    struct sonde_rec_region *region = add(maker, SONDE_REC_REGION, sizeof *region + size);
    region->id = id;
    region->kind = SONDE_KIND_MPI;
    region->call_class = call_class;
    memcpy(region->name, name, size);
}

static uint32_t add_node(struct maker *maker, struct sonde_rec_node fields)
{
    struct sonde_rec_node *node = add(maker, SONDE_REC_NODE, sizeof *node);
    fields.entry = node->entry;
    fields.id = ++maker->nodes;
    *node = fields;
    return node->id;
}

static uint32_t add_frame(struct maker *maker, uint32_t parent, unsigned function, unsigned line)
{
    return add_node(maker, (struct sonde_rec_node){.parent = parent,
                                                   .ref = 1,
                                                   .kind = SONDE_NODE_FRAME,
                                                   .address = model_address(function, line)});
}

static void add_samples(struct maker *maker, uint32_t node, enum sonde_sample_key key, double cpu)
{
    uint64_t count = (uint64_t)(cpu * SAMPLE_RATE * noise(maker, 0.02));
    if (!count)
        return;
    struct sonde_rec_samples *samples =
        add_tally(maker, SONDE_REC_SAMPLES, sizeof *samples, node, key);
    samples->count = count;
    samples->cpu_ns = (uint64_t)(cpu * 1e9);
}

struct call {
    enum region region;
    uint32_t caller;
    uint64_t count;
    double seconds;
    uint32_t comm; /* 0 if it moves no data */
    uint64_t size;
    bool sends, receives;
};

static void add_transfers(struct maker *maker, uint32_t node, const struct call *call)
{
    union sonde_transfer_key key = {0};
    key.comm = call->comm;
    key.size_bin = key.volume_bin = (uint8_t)sonde_size_bin(call->size);
    key.flags = call->region == IRECV ? SONDE_TRANSFER_INBOUND : 0;
    struct sonde_rec_transfers *transfers =
        add_tally(maker, SONDE_REC_TRANSFERS, sizeof *transfers, node, key.word);
    transfers->count = call->count;
    transfers->ticks = ticks(call->seconds);
    transfers->size = transfers->volume = call->count * call->size;
    transfers->inverted_min_size = ~call->size;
    transfers->max_size = call->size;
}

/* Returns its time. */
static double add_call(struct maker *maker, struct call call)
{
    uint32_t node =
        add_node(maker, (struct sonde_rec_node){
                            .parent = call.caller, .ref = call.region, .kind = SONDE_NODE_REGION});
    struct sonde_rec_calls *calls = add_tally(maker, SONDE_REC_CALLS, sizeof *calls, node, 0);
    double mean = call.seconds / (double)call.count;
    calls->calls = call.count;
    calls->ticks = ticks(call.seconds);
    calls->inverted_min = ~ticks(call.count > 1 ? 0.2 * mean * noise(maker, 0.5) : mean);
    calls->max = ticks(call.count > 1 ? 30 * mean * noise(maker, 0.9) : mean);
    calls->bytes_sent = call.sends ? call.count * call.size : 0;
    calls->bytes_received = call.receives ? call.count * call.size : 0;
    if (call.comm)
        add_transfers(maker, node, &call);
    if (call.region == WAITALL) {
        struct sonde_rec_completions *done =
            add_tally(maker, SONDE_REC_COMPLETIONS, sizeof *done, node, SONDE_CLASS_P2P);
        done->requests = call.count * 2 * NEIGHBOURS;
        done->ticks = calls->ticks;
    }
    add_samples(maker, node, SONDE_SAMPLE_IN_CALL, call.seconds);
    maker->totals->calls += calls->calls;
    maker->totals->bytes_sent += calls->bytes_sent;
    maker->totals->bytes_received += calls->bytes_received;
    if (call.region > FINALIZE)
        maker->totals->mpi_s += (double)calls->ticks / ticks_per_second;
    return call.seconds;
}

static void add_definitions(struct maker *maker, const char *host)
{
    add_property(maker, "host", host);
    add_property(maker, "program", MODEL_PROGRAM);
    add_property(maker, "command", "ocean --steps 1000");
    add_property(maker, "mpi.library", "none: this run was generated");
    add_property(maker, "mpi.processor", host);
    struct sonde_rec_module *module = model_module();
    size_t size = 8 * (size_t)module->entry.words;
    memcpy(add(maker, SONDE_REC_MODULE, size), module, size);
    free(module);
    add_region(maker, INIT, "MPI_Init", SONDE_CLASS_LIFECYCLE);
    add_region(maker, FINALIZE, "MPI_Finalize", SONDE_CLASS_LIFECYCLE);
    add_region(maker, SPLIT, "MPI_Comm_split", SONDE_CLASS_OTHER);
    add_region(maker, IRECV, "MPI_Irecv", SONDE_CLASS_P2P);
    add_region(maker, ISEND, "MPI_Isend", SONDE_CLASS_P2P);
    add_region(maker, WAITALL, "MPI_Waitall", SONDE_CLASS_REQUEST);
    add_region(maker, ALLREDUCE, "MPI_Allreduce", SONDE_CLASS_COLLECTIVE);
    add_region(maker, BCAST, "MPI_Bcast", SONDE_CLASS_COLLECTIVE);
}

static void add_thread(struct maker *maker)
{
    const struct sonde_rec_header *header = maker->header;
    struct sonde_rec_thread *thread = add(maker, SONDE_REC_THREAD, sizeof *thread);
    thread->id = 1;
    thread->tid = header->pid;
    thread->last_ticks = header->last_ticks;
    thread->threads = 1;
    struct sonde_rec_sampling *sampling = add(maker, SONDE_REC_SAMPLING, sizeof *sampling);
    sampling->rate = SAMPLE_RATE;
    sampling->source = SONDE_SOURCE_TIMER;
    struct sonde_rec_life *life = add(maker, SONDE_REC_LIFE, sizeof *life);
    life->thread = 1;
    life->flags = SONDE_LIFE_RUNNING;
    life->source = SONDE_SOURCE_TIMER;
    life->cpu_ns =
        (uint64_t)((double)(header->last_ticks - header->start_ticks) * 1e9 / ticks_per_second);
    life->allowed_cpus[0] = life->sampled_cpus[0] = UINT64_C(1) << header->rank % RANKS_PER_HOST;
}

/* `texts` has the source, name and unit, and three empty labels. */
static void add_counter(struct maker *maker, const char *texts, size_t size,
                        struct sonde_rec_counter fields)
{
    struct sonde_rec_counter *counter = add(maker, SONDE_REC_COUNTER, sizeof *counter + size);
    fields.entry = counter->entry;
    fields.flags |= SONDE_COUNTER_BUILT_IN | SONDE_COUNTER_MEASURED;
    fields.scale = 1;
    *counter = fields;
    memcpy(counter->texts, texts, size);
}

/* A long run fills every point. The readings come with samples, and so at uneven times. CPU time is
 * in nanoseconds, and memory grows by a few pages now and then. */
static void add_series(struct maker *maker, double cpu_s, double bytes)
{
    struct sonde_rec_series *series[2];
    for (uint32_t i = 0; i < 2; i++) {
        series[i] =
            add(maker, SONDE_REC_SERIES,
                sizeof **series + SONDE_DEFAULT_SERIES_POINTS * sizeof(struct sonde_rec_point));
        series[i]->counter = i + 1;
        series[i]->count = SONDE_DEFAULT_SERIES_POINTS;
    }
    for (size_t i = SONDE_DEFAULT_SERIES_POINTS; i-- > 0;) {
        double part = ((double)i + noise(maker, 0.02)) / (SONDE_DEFAULT_SERIES_POINTS + 1);
        uint64_t now = maker->header->start_ticks + ticks(part * span_s);
        double cpu_ns = (double)(uint64_t)(part * cpu_s * noise(maker, 1e-5) * 1e9);
        series[0]->points[i] = (struct sonde_rec_point){now, cpu_ns * 1e-9};
        series[1]->points[i] = (struct sonde_rec_point){now, bytes};
        bytes -= pick(maker, 8) ? 0 : 4096 * pick(maker, 64);
    }
}

/* Those that are on by default. */
static void add_counters(struct maker *maker)
{
    static const char cpu[] = "process\0cpu_time\0s\0\0\0";
    static const char resident[] = "process\0resident_memory\0B\0\0\0";
    static const char peak[] = "process\0peak_memory\0B\0\0\0";
    double bytes = 4096 * (double)(uint64_t)(300000 * noise(maker, 0.05));
    struct sonde_rec_counter gauge = {
        .id = 2, .flags = SONDE_COUNTER_GAUGE, .value = bytes, .min = bytes / 100, .max = bytes};
    double cpu_s = span_s * noise(maker, 0.001);
    add_counter(maker, cpu, sizeof cpu,
                (struct sonde_rec_counter){.id = 1, .flags = SONDE_COUNTER_REAL, .value = cpu_s});
    add_counter(maker, resident, sizeof resident, gauge);
    gauge.id = 3;
    gauge.flags |= SONDE_COUNTER_PEAK;
    add_counter(maker, peak, sizeof peak, gauge);
    add_series(maker, cpu_s, bytes);
}

static void add_comms(struct maker *maker)
{
    const struct sonde_rec_header *header = maker->header;
    int32_t leader = header->rank - header->rank % RANKS_PER_HOST;
    int32_t rest = header->world_size - leader;
    struct sonde_rec_comm *comm = add(maker, SONDE_REC_COMM, sizeof *comm);
    *comm = (struct sonde_rec_comm){.entry = comm->entry,
                                    .id = WORLD,
                                    .origin = SONDE_COMM_WORLD,
                                    .created = header->start_ticks + header->span_start,
                                    .size = header->world_size,
                                    .rank = header->rank};
    comm = add(maker, SONDE_REC_COMM, sizeof *comm);
    *comm = (struct sonde_rec_comm){.entry = comm->entry,
                                    .id = HOST_COMM,
                                    .origin = SONDE_COMM_DERIVED,
                                    .parent = WORLD,
                                    .sequence = 1,
                                    .tag = (uint64_t)leader,
                                    .created = header->start_ticks + header->span_start + 1000,
                                    .creator = SPLIT,
                                    .size = rest < RANKS_PER_HOST ? rest : RANKS_PER_HOST,
                                    .rank = header->rank - leader,
                                    .leader = leader};
}

static uint64_t halo_size(unsigned routine)
{
    return 64 * ((uint64_t)routine + 1);
}

static void add_peers(struct maker *maker)
{
    static const int32_t offsets[NEIGHBOURS] = {1, -1, RANKS_PER_HOST, -RANKS_PER_HOST};
    int32_t size = maker->header->world_size;
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        union sonde_peer_key key = {0};
        key.rank = ((maker->header->rank + offsets[i]) % size + size) % size;
        struct sonde_rec_peer *peer = add_tally(maker, SONDE_REC_PEER, sizeof *peer, 0, key.word);
        peer->messages = (uint64_t)STEPS * ROUTINES;
        for (unsigned routine = 0; routine < ROUTINES; routine++)
            peer->bytes += STEPS * halo_size(routine);
    }
}

/* The share of item `index` among `count`, where the Nth has 1 / N of the first's. */
static double share(unsigned index, unsigned count)
{
    double sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += 1.0 / (i + 1);
    return 1 / (sum * (index + 1));
}

static void add_routine_calls(struct maker *maker, unsigned routine, double seconds)
{
    uint32_t caller = maker->routines[routine];
    unsigned function = FIRST_ROUTINE + routine;
    uint64_t messages = (uint64_t)STEPS * NEIGHBOURS;
    uint32_t halo = add_frame(maker, caller, function, KERNELS);
    bool is_root = maker->header->rank % RANKS_PER_HOST == 0;
    double left = seconds;
    left -= add_call(maker, (struct call){IRECV, add_frame(maker, halo, EXCHANGE, 3), messages,
                                          0.004 * noise(maker, 0.3), WORLD, halo_size(routine),
                                          .receives = true});
    left -= add_call(maker, (struct call){ISEND, add_frame(maker, halo, EXCHANGE, 6), messages,
                                          0.01 * noise(maker, 0.3), WORLD, halo_size(routine),
                                          .sends = true});
    left -= add_call(maker, (struct call){.region = WAITALL,
                                          .caller = add_frame(maker, halo, EXCHANGE, 9),
                                          .count = STEPS,
                                          .seconds = 0.3 * seconds * noise(maker, 0.5)});
    left -= add_call(maker, (struct call){BCAST, add_frame(maker, caller, function, KERNELS + 1),
                                          STEPS, 0.02 * seconds * noise(maker, 0.5), HOST_COMM, 256,
                                          is_root, !is_root});
    uint32_t sum = add_frame(maker, caller, function, KERNELS + 2);
    add_call(maker, (struct call){ALLREDUCE, add_frame(maker, sum, GLOBAL_SUM, 2), STEPS, left,
                                  WORLD, 8, true, true});
}

static void add_kernel_samples(struct maker *maker, double seconds[ROUTINES][KERNELS])
{
    unsigned order[ROUTINES * KERNELS];
    for (unsigned i = 0; i < ROUTINES * KERNELS; i++) {
        unsigned place = pick(maker, i + 1);
        order[i] = place < i ? order[place] : i;
        order[place] = i;
    }
    for (unsigned i = 0; i < ROUTINES * KERNELS; i++) {
        unsigned routine = order[i] / KERNELS;
        unsigned kernel = order[i] % KERNELS;
        uint32_t node = add_frame(maker, maker->routines[routine], FIRST_ROUTINE + routine, kernel);
        node = add_frame(maker, node, FIRST_KERNEL + order[i], pick(maker, LINES));
        add_samples(maker, node, SONDE_SAMPLE_WORK, seconds[routine][kernel]);
    }
}

/* What a rank does not spend computing in a routine, it spends in that routine's MPI calls. */
static void add_steps(struct maker *maker, double seconds)
{
    bool is_slow = maker->header->rank / RANKS_PER_HOST == SLOW_HOST;
    double work = compute_s * noise(maker, 0.08) * (is_slow ? 1.15 : 1);
    double kernel_seconds[ROUTINES][KERNELS];
    uint32_t component = 0;
    for (unsigned routine = 0; routine < ROUTINES; routine++) {
        unsigned place = routine % ROUTINES_PER_COMPONENT;
        unsigned number = routine / ROUTINES_PER_COMPONENT;
        if (place == 0)
            component = add_frame(maker, 0, MAIN, 2 + number);
        maker->routines[routine] = add_frame(maker, component, FIRST_COMPONENT + number, place);
        double part = share(routine, ROUTINES);
        double left = seconds * part;
        for (unsigned kernel = 0; kernel < KERNELS; kernel++) {
            kernel_seconds[routine][kernel] =
                work * part * share(kernel, KERNELS) * noise(maker, 0.05);
            left -= kernel_seconds[routine][kernel];
        }
        add_routine_calls(maker, routine, left);
    }
    add_kernel_samples(maker, kernel_seconds);
}

static void add_single_call(struct maker *maker, enum region region, unsigned line, double seconds)
{
    add_call(maker, (struct call){.region = region,
                                  .caller = add_frame(maker, 0, MAIN, line),
                                  .count = 1,
                                  .seconds = seconds});
}

static void fill_header(struct maker *maker, uint32_t rank, uint32_t size)
{
    uint64_t start = ticks(1e6 * noise(maker, 0.5));
    uint64_t span_start = ticks(init_s * noise(maker, 0.1));
    uint64_t span_end = span_start + ticks(span_s);
    *maker->header = (struct sonde_rec_header){
        .version = SONDE_FORMAT_VERSION,
        .header_size = sizeof *maker->header,
        .size = sizeof *maker->header,
        .id = sonde_hash_add(size, rank),
        .world = 1,
        .state = SONDE_PROCESS_EXITED,
        .flags = SONDE_PROCESS_USES_MPI | SONDE_PROCESS_MPI_STARTED | SONDE_PROCESS_MPI_ENDED |
                 SONDE_PROCESS_MPI_FINALIZED,
        .rank = (int32_t)rank,
        .world_size = (int32_t)size,
        .pid = (int32_t)(10000 + rank % RANKS_PER_HOST),
        .seconds_per_tick = 1 / ticks_per_second,
        .start_ticks = start,
        .start_monotonic_ns = (uint64_t)((double)start * 1e9 / ticks_per_second),
        .start_realtime_ns =
            (uint64_t)((1.7e9 + init_s - (double)span_start / ticks_per_second) * 1e9),
        .last_ticks = start + span_end + ticks(finalize_s),
        .span_start = span_start,
        .span_end = span_end};
    memcpy(maker->header->magic, SONDE_RECORD_MAGIC, sizeof maker->header->magic);
}

const struct sonde_rec_header *model_record(uint32_t rank, uint32_t size, const char *host,
                                            struct totals *totals)
{
    static union {
        struct sonde_rec_header header;
        char bytes[256 * 1024]; /* over twice what a record takes */
    } room;
    struct maker maker = {.header = &room.header, .random = rank, .totals = totals};
    fill_header(&maker, rank, size);
    add_definitions(&maker, host);
    add_thread(&maker);
    add_counters(&maker);
    add_single_call(&maker, INIT, 0, (double)room.header.span_start / ticks_per_second);
    add_comms(&maker);
    double split_s = 0.1 * noise(&maker, 0.5);
    add_single_call(&maker, SPLIT, 1, split_s);
    add_peers(&maker);
    add_steps(&maker, span_s - split_s);
    add_single_call(&maker, FINALIZE, LINES - 1, finalize_s);
    return &room.header;
}
