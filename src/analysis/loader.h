/* The steps that turn records into a run. Private to the analysis. */
#ifndef SONDE_ANALYSIS_LOADER_H
#define SONDE_ANALYSIS_LOADER_H

#include "analysis/chains.h"
#include "analysis/packed.h"
#include "analysis/profile.h"
#include "analysis/store.h"
#include "analysis/sums.h"
#include "record/reader.h"

enum {
    SONDE_MAX_RANKS = 1 << 24,
    SONDE_KNOWN_TYPES = 256
};

struct sonde_loader {
    struct sonde_pool pool;
    struct sonde_process **processes; /* every usable record, by time of start */
    size_t process_count;
    struct sonde_map process_by_id;
    size_t copied_bytes, copy_budget;
    bool damaged;                     /* something was left out */
    bool has_type[SONDE_KNOWN_TYPES]; /* of entry, in some record */

    struct sonde_map warnings;
    const char **early_warnings; /* of symbols, held back until the run has its ranks */
    size_t early_warning_count;
    struct sonde_map functions, nodes, paths;
    struct sonde_map frames; /* addresses */
    struct sonde_chains walks;
    /* Most ranks have the same entries, so what each means is worked out once. See tree.c. */
    struct sonde_map meanings, moves, marks;
    struct sonde_tree_position *positions;
    struct sonde_node *regions; /* all but their parents */
    size_t position_count, region_count;
    struct sonde_sums sums;
    struct sonde_map comms, comm_members;
};

/* Says what is wrong with a record's contents, or returns NULL. In a record that passes, strings
 * end, ids count up, references name earlier entries and known types have their full size. */
const char *sonde_record_fault(const struct sonde_record *record);

/* What a checked record says about its process. */
struct sonde_process *sonde_read_process(struct sonde_loader *loader,
                                         const struct sonde_record *record);

/* Frees its `copy`, unless that is kept. */
void sonde_process_release(struct sonde_process *process);

/* Fills in `loader->processes`. Fails if there is none. */
bool sonde_load_processes(struct sonde_run *run, struct sonde_error *error);

/* Decides which processes count, and makes the ranks, worlds and hosts. */
void sonde_assign_ranks(struct sonde_run *run);

/* If this holds for all processes of a run, each counts and is a rank of its own. */
bool sonde_is_rank_by_itself(const struct sonde_process *process);

/* Makes a stand-in for the rank of such a process: it has no world or host, and its number is that
 * within its world. */
void sonde_rank_of_one(struct sonde_rank *rank, struct sonde_process *process);

/* Of the hosts that were lost, and of the age of the others' data. */
void sonde_warn_of_checkpoints(struct sonde_run *run);

/* Sets `complete`, and warns of the ranks that died, still run or are missing. */
void sonde_judge_completeness(struct sonde_run *run);

/* Passes on what the processes noted and dropped. */
void sonde_warn_of_losses(struct sonde_run *run);

void sonde_merge_comms(struct sonde_run *run);

/* The run-wide number of rank `rank` in a process's communicator (in its remote group, if it has
 * one), or -1 if that process left no record. */
int64_t sonde_comm_peer(const struct sonde_run *run, const struct sonde_process *process,
                        uint32_t local_comm, uint32_t rank);

/* A rank on its way to a visitor. While it is `shared`, other threads read the run, so nothing may
 * be added to that: what would have to be sets `missed`, and makes the result void. */
struct sonde_translation {
    struct sonde_run *run;
    bool shared, missed;
    struct sonde_rank_data data;
    struct sonde_profile profile; /* worked out ahead, or empty */
};

/* Fills in `data`, whose rank has all its records in memory. */
void sonde_translate_rank(struct sonde_translation *translation);

/* Frees the results, and keeps only the run and the rank. */
void sonde_translation_clear(struct sonde_translation *translation);

struct sonde_visitor {
    const bool *wanted; /* by index of rank; NULL for all */
    bool wants_profile, wants_only_counters;
    /* Or NULL. Runs in any thread, and may change nothing but that rank. */
    void (*prepare)(struct sonde_translation *translation);
    sonde_rank_visitor *visit;
    void *context;
};

bool sonde_visit_ranks(struct sonde_run *run, const struct sonde_visitor *visitor,
                       struct sonde_error *error);

/* Makes the root of the call tree. */
void sonde_start_tree(struct sonde_run *run);

/* Adds the record's call tree to the run's. The caller frees the result's arrays. */
struct sonde_id_map sonde_merge_tree(struct sonde_translation *translation,
                                     const struct sonde_record *record);

/* The node to charge with a sample that fell on the record's node `local`. */
uint32_t sonde_sampled_node(struct sonde_translation *translation, const struct sonde_id_map *map,
                            uint32_t local);

/* The mark below `parent` with this name, a constant. The first visit of the run must ask for each
 * that a later one does, since readers size their arrays by the count of nodes. */
uint32_t sonde_mark_node(struct sonde_translation *translation, uint32_t parent, const char *name,
                         uint8_t node_kind);

struct sonde_thread_times sonde_measure_threads(const struct sonde_rank_data *data,
                                                const struct sonde_profile *profile);

/* Sets the rank's `times`, `io`, `threads` and `inside`, from a translation with a profile. */
void sonde_measure_rank(struct sonde_translation *translation);

void sonde_overview_add(struct sonde_overview *overview, const struct sonde_rank_data *data,
                        const struct sonde_profile *profile);

#endif
