#include "adapters/mpi/abi/identity.h"

#include "adapters/mpi/abi/lifecycle.h"
#include "adapters/mpi/abi/ranks.h"
#include "base/lock.h"
#include "runtime/store.h"

#include <string.h>

/* Bounds the record of a program that makes a communicator in every step. */
enum {
    MAX_RECORDED_COMMS = 4096
};

static struct {
    struct sonde_lock lock;
    size_t recorded;
    struct sonde_map overflows; /* their entries, by the two sizes */
    struct sonde_map sequences; /* of grouped communicators, by tag */
} history;

/* A communicator on its way into the table and the record. */
struct draft {
    struct sonde_comm facts;
    struct sonde_rec_comm *entry;
    uint64_t room[(sizeof(struct sonde_rec_comm) +
                   SONDE_MAX_DIMENSIONS * sizeof(struct sonde_rec_dimension)) /
                  sizeof(uint64_t)];
};

static size_t entry_size(const struct sonde_rec_comm *entry)
{
    return sizeof *entry + entry->dimension_count * sizeof *entry->dimensions;
}

static const struct sonde_rec_comm *store_entry(const struct sonde_rec_comm *draft)
{
    uint32_t id = 0;
    struct sonde_rec_comm *entry = sonde_store_begin(SONDE_REC_COMM, entry_size(draft), &id);
    if (!entry)
        return NULL;
    struct sonde_rec_entry head = entry->entry;
    memcpy(entry, draft, entry_size(draft));
    entry->entry = head;
    entry->id = id;
    sonde_store_commit();
    return entry;
}

static const struct sonde_rec_comm *overflow_entry(int size, int remote_size)
{
    const struct sonde_rec_comm *entry =
        (const struct sonde_rec_comm *)sonde_map_get(&history.overflows, size, remote_size);
    if (entry)
        return entry;
    entry = store_entry(&(struct sonde_rec_comm){.origin = SONDE_COMM_OVERFLOW,
                                                 .size = size,
                                                 .remote_size = remote_size,
                                                 .rank = -1,
                                                 .leader = -1});
    if (entry)
        sonde_map_put(&history.overflows, size, remote_size, (uintptr_t)entry);
    return entry;
}

static struct sonde_comm *publish(struct draft *draft, const struct sonde_mpi_function *by,
                                  MPI_Comm handle)
{
    draft->entry->created = sonde_clock_ticks();
    draft->entry->creator = by ? sonde_tree_region(&by->region) : 0;
    sonde_lock(&history.lock);
    draft->facts.entry = history.recorded++ < MAX_RECORDED_COMMS
                             ? store_entry(draft->entry)
                             : overflow_entry(draft->entry->size, draft->entry->remote_size);
    sonde_unlock(&history.lock);
    draft->facts.id = draft->facts.entry ? draft->facts.entry->id : 0;
    return sonde_comm_register((uintptr_t)handle, &draft->facts);
}

static void describe_grid(struct draft *draft, MPI_Comm handle)
{
    int count = 0;
    int sizes[SONDE_MAX_DIMENSIONS];
    int periodic[SONDE_MAX_DIMENSIONS];
    int coordinates[SONDE_MAX_DIMENSIONS];
    sonde_mpi.Cartdim_get(handle, &count);
    draft->facts.in_degree = draft->facts.out_degree = 2 * count;
    if (count <= 0 || count > SONDE_MAX_DIMENSIONS)
        return;
    sonde_mpi.Cart_get(handle, count, sizes, periodic, coordinates);
    draft->entry->dimension_count = (uint32_t)count;
    for (int i = 0; i < count; i++) {
        draft->entry->dimensions[i] =
            (struct sonde_rec_dimension){sizes[i], periodic[i] != 0, coordinates[i]};
        uint64_t ends = (coordinates[i] == 0) | (coordinates[i] == sizes[i] - 1) << 1;
        if (!periodic[i])
            draft->facts.absent_neighbors |= ends << 2 * i;
    }
}

static void describe_topology(struct draft *draft, MPI_Comm handle)
{
    struct sonde_comm *facts = &draft->facts;
    int topology = MPI_UNDEFINED;
    int weighted = 0;
    sonde_mpi.Topo_test(handle, &topology);
    if (topology == MPI_CART) {
        describe_grid(draft, handle);
    } else if (topology == MPI_GRAPH) {
        sonde_mpi.Graph_neighbors_count(handle, facts->rank, &facts->in_degree);
        facts->out_degree = facts->in_degree;
    } else if (topology == MPI_DIST_GRAPH) {
        sonde_mpi.Dist_graph_neighbors_count(handle, &facts->in_degree, &facts->out_degree,
                                             &weighted);
    }
}

static void begin_draft(struct draft *draft, const struct sonde_comm *facts,
                        enum sonde_comm_origin origin)
{
    memset(draft, 0, sizeof *draft);
    memcpy(&draft->facts, facts, sizeof *facts);
    draft->entry = (struct sonde_rec_comm *)draft->room;
    draft->entry->origin = origin;
    draft->entry->size = facts->size;
    draft->entry->remote_size = facts->inter ? facts->peers : 0;
    draft->entry->rank = facts->rank;
    draft->entry->leader = -1;
}

static void describe(struct draft *draft, MPI_Comm handle, enum sonde_comm_origin origin)
{
    struct sonde_comm facts = {.world_order = origin == SONDE_COMM_WORLD};
    int inter = 0;
    sonde_mpi.Comm_rank(handle, &facts.rank);
    sonde_mpi.Comm_size(handle, &facts.size);
    sonde_mpi.Comm_test_inter(handle, &inter);
    facts.inter = inter;
    facts.peers = facts.size;
    if (inter)
        sonde_mpi.Comm_remote_size(handle, &facts.peers);
    begin_draft(draft, &facts, origin);
    draft->entry->leader = sonde_leader_in_world(handle);
    if (!inter)
        describe_topology(draft, handle);
}

static void predefine(MPI_Comm handle, enum sonde_comm_origin origin)
{
    struct draft draft;
    describe(&draft, handle, origin);
    publish(&draft, NULL, handle);
}

void sonde_comms_predefine(void)
{
    MPI_Comm parent = sonde_mpi.comm_null;
    predefine(sonde_mpi.comm_world, SONDE_COMM_WORLD);
    predefine(sonde_mpi.comm_self, SONDE_COMM_SELF);
    sonde_mpi.Comm_get_parent(&parent);
    if (parent != sonde_mpi.comm_null) {
        sonde_store_flag(SONDE_PROCESS_SPAWNED);
        predefine(parent, SONDE_COMM_SPAWN_PARENT);
    }
}

static void set_parent(struct draft *draft, struct sonde_comm *parent, int tag)
{
    draft->entry->parent = parent->id;
    draft->entry->sequence = parent->children++;
    draft->entry->tag = (uint64_t)tag;
}

void sonde_comm_duplicated(const struct sonde_mpi_function *by, MPI_Comm parent, MPI_Comm made)
{
    struct sonde_comm *original = sonde_comm(parent);
    struct draft draft;
    begin_draft(&draft, original, SONDE_COMM_DERIVED);
    if (original->entry) {
        memcpy(draft.entry, original->entry, entry_size(original->entry));
        draft.entry->origin = SONDE_COMM_DERIVED;
    }
    set_parent(&draft, original, 0);
    publish(&draft, by, made);
}

static void derive(const struct sonde_mpi_function *by, MPI_Comm parent, MPI_Comm made, int tag,
                   enum sonde_comm_origin origin)
{
    struct sonde_comm *original = sonde_comm(parent);
    if (made == sonde_mpi.comm_null) {
        original->children++; /* to stay in step with the members */
        return;
    }
    struct draft draft;
    describe(&draft, made, origin);
    set_parent(&draft, original, tag);
    publish(&draft, by, made);
}

void sonde_comm_derived(const struct sonde_mpi_function *by, MPI_Comm parent, MPI_Comm made,
                        int tag)
{
    derive(by, parent, made, tag, SONDE_COMM_DERIVED);
}

void sonde_comm_partitioned(const struct sonde_mpi_function *by, MPI_Comm parent, MPI_Comm made)
{
    /* An intercommunicator yields only one, whose two sides have different leaders. */
    bool has_leader = made != sonde_mpi.comm_null && !sonde_comm(parent)->inter;
    derive(by, parent, made, has_leader ? sonde_leader_in(made, parent) : 0, SONDE_COMM_DERIVED);
}

void sonde_comm_spawned(const struct sonde_mpi_function *by, MPI_Comm parent, MPI_Comm made)
{
    derive(by, parent, made, 0, SONDE_COMM_SPAWN);
}

static uint64_t next_sequence(uint64_t tag)
{
    sonde_lock(&history.lock);
    uint64_t sequence = sonde_map_get(&history.sequences, tag, 0);
    if (history.recorded < MAX_RECORDED_COMMS)
        sonde_map_put(&history.sequences, tag, 0, sequence + 1);
    sonde_unlock(&history.lock);
    return sequence;
}

void sonde_comm_grouped(const struct sonde_mpi_function *by, MPI_Comm made, uint64_t tag)
{
    if (made == sonde_mpi.comm_null)
        return;
    struct draft draft;
    describe(&draft, made, SONDE_COMM_GROUPED);
    draft.entry->tag = sonde_hash_add(sonde_members_digest(made, draft.facts.inter), tag);
    draft.entry->sequence = next_sequence(draft.entry->tag);
    publish(&draft, by, made);
}

struct sonde_comm *sonde_comm_discover(MPI_Comm handle)
{
    static struct sonde_comm unknown = {.rank = -1};
    if (handle == sonde_mpi.comm_null)
        return &unknown;
    sonde_mpi_notice_world();
    if (!sonde_comm_known((uintptr_t)handle))
        sonde_comm_grouped(NULL, handle, UINT64_MAX);
    struct sonde_comm *comm = sonde_comm_known((uintptr_t)handle);
    return comm ? comm : &unknown;
}

void sonde_comm_named(MPI_Comm handle, const char *name)
{
    static _Atomic size_t names;
    const struct sonde_comm *comm = sonde_comm(handle);
    if (!comm->entry || comm->entry->origin == SONDE_COMM_OVERFLOW ||
        names++ >= 2 * (size_t)MAX_RECORDED_COMMS)
        return;
    size_t length = strnlen(name, MPI_MAX_OBJECT_NAME - 1);
    struct sonde_rec_comm_name *entry =
        sonde_store_begin(SONDE_REC_COMM_NAME, sizeof *entry + length + 1, NULL);
    if (!entry)
        return;
    entry->comm = comm->id;
    memcpy(entry->name, name, length);
    sonde_store_commit();
}

void sonde_window_opened(MPI_Win window, MPI_Comm handle)
{
    struct sonde_comm *original = sonde_comm(handle);
    struct sonde_comm *comm = sonde_comm_register((uintptr_t)window, original);
    int number = original->windows++;
    if (comm) {
        comm->is_window = true;
        comm->windows = number;
    }
}

void sonde_file_opened(MPI_File file, MPI_Comm handle)
{
    sonde_comm_register((uintptr_t)file, sonde_comm(handle));
}
