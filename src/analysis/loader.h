/* The steps that turn records into a run. Private to the analysis. */
#ifndef SONDE_ANALYSIS_LOADER_H
#define SONDE_ANALYSIS_LOADER_H

#include "analysis/chains.h"
#include "analysis/store.h"
#include "analysis/tallies.h"
#include "record/reader.h"

enum {
    SONDE_MAX_RANKS = 1 << 24
};

struct sonde_loader {
    struct sonde_pool pool;
    struct sonde_process **processes; /* every usable record, by time of start */
    size_t process_count;
    struct sonde_map process_by_id;
    size_t copied_bytes, copy_budget;
    bool damaged; /* something was left out */

    struct sonde_map warnings;
    struct sonde_map functions, nodes, paths;
    struct sonde_map frames, frame_nodes; /* addresses, and where each leads from a parent */
    struct sonde_chains walks;
    struct sonde_map frame_states;
    struct sonde_map comms, comm_members;
};

/* Says what is wrong with a record's contents, or returns NULL. In a record that passes, strings
 * end, ids count up, references name earlier entries and known types have their full size. */
const char *sonde_record_fault(const struct sonde_record *record);

/* Tells whether a record that is read again is still the one that was checked. */
uint64_t sonde_record_digest(const struct sonde_record *record);

/* What a checked record says about its process. */
struct sonde_process *sonde_read_process(struct sonde_pool *pool,
                                         const struct sonde_record *record);

/* Fills in `loader->processes`, in the order of the files. */
bool sonde_load_records(struct sonde_run *run, struct sonde_error *error);

/* The same, but sorted. Fails if there is none. */
bool sonde_load_processes(struct sonde_run *run, struct sonde_error *error);

/* Decides which processes count, and makes the ranks, worlds and hosts. */
void sonde_assign_ranks(struct sonde_run *run);

void sonde_merge_comms(struct sonde_run *run);

/* The run-wide number of rank `rank` in a process's communicator (in its remote group, if it has
 * one), or -1 if that process left no record. */
int64_t sonde_comm_peer(const struct sonde_run *run, const struct sonde_process *process,
                        uint32_t local_comm, uint32_t rank);

/* Adds the record's call tree to the run's. The caller frees the result's arrays. */
struct sonde_id_map sonde_merge_tree(struct sonde_run *run, const struct sonde_record *record);

/* The node to charge with a sample that fell on the record's node `local`. */
uint32_t sonde_sampled_node(struct sonde_run *run, const struct sonde_id_map *map, uint32_t local);

/* The mark of this name below `parent`. The first visit of the run must ask for each that a later
 * one does, since readers size their arrays by the count of nodes. */
uint32_t sonde_mark_node(struct sonde_run *run, uint32_t parent, const char *name,
                         uint8_t node_kind);

struct sonde_thread_times sonde_measure_threads(struct sonde_run *run,
                                                const struct sonde_rank_data *data);

/* A rank visitor whose context is the run: sets the rank's `times`, `threads` and `inside`. */
void sonde_measure_rank(void *run, const struct sonde_rank_data *data);

#endif
