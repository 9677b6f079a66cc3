#include "views/ranks.h"

#include "analysis/shmem.h"
#include "views/files.h"

#include <math.h>
#include <string.h>

const char *sonde_rank_state_name(enum sonde_rank_state state)
{
    static const char *const states[] = {[SONDE_RANK_FINISHED] = "finished",
                                         [SONDE_RANK_RUNNING] = "running",
                                         [SONDE_RANK_DIED] = "died"};
    return states[state];
}

/* Without MPI, `compute_s` is all of the wall time, so text shows the threads' times instead. */
static void choose_times(const struct sonde_run *run, struct sonde_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const char *name = table->columns[i].name;
        bool of_threads = !strncmp(name, "threads_", strlen("threads_"));
        if (run->uses_mpi ? of_threads : !strcmp(name, "compute_s"))
            table->columns[i].title = NULL;
        if (!strcmp(name, "mpi_s"))
            table->columns[i].title = sonde_communication_name(run);
    }
    if (!run->uses_mpi && run->sampled)
        table->note = "Computing, waiting and off CPU are sums over threads.";
}

static void put_threads(struct sonde_table *table, const struct sonde_thread_times *threads)
{
    const double *time = threads->by_occupation;
    double sampled = table->run->sampled ? 1 : NAN;
    sonde_put_integer(table, threads->count);
    sonde_put_real(table, sampled * time[SONDE_COMPUTING]);
    sonde_put_real(table, sampled * (time[SONDE_ON_LOCKS] + time[SONDE_ON_THREADS]));
    sonde_put_real(table, sampled * time[SONDE_OFF_CPU]);
}

bool sonde_build_ranks(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    (void)error;
    static const struct sonde_column columns[] = {
        {"rank", "rank", SONDE_ID, false},
        {"host", "host", SONDE_TEXT, false},
        {"state", "state", SONDE_TEXT, false},
        {"wall_s", "wall", SONDE_SECONDS, false},
        {"compute_s", "compute", SONDE_SECONDS, true},
        {"mpi_s", "MPI", SONDE_SECONDS, false},
        {"outside_s", "start+end", SONDE_SECONDS, true},
        {"threads", "threads", SONDE_COUNT, true},
        {"threads_computing_s", "computing", SONDE_SECONDS, true},
        {"threads_waiting_s", "waiting", SONDE_SECONDS, true},
        {"threads_off_cpu_s", "off CPU", SONDE_SECONDS, true},
        {"world", NULL, SONDE_ID, false},
        {"world_rank", NULL, SONDE_ID, false},
        {"pid", NULL, SONDE_ID, false},
        {"inside", "inside", SONDE_CODE, false},
        {"inside_path", NULL, SONDE_PATH, false},
        {"estimated", NULL, SONDE_BOOL, false},
        {"io_s", "I/O", SONDE_SECONDS, true},
    };
    const struct sonde_run *run = request->run;
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    choose_times(run, table);
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        if (!sonde_request_has(request, rank->number))
            continue;
        sonde_put_integer(table, rank->number);
        sonde_put_text(table, run->hosts[rank->host]);
        sonde_put_text(table, sonde_rank_state_name(rank->state));
        sonde_put_real(table, rank->times.wall);
        sonde_put_real(table, rank->times.compute);
        sonde_put_real(table, run->uses_mpi ? rank->times.mpi : NAN)->estimated =
            rank->times.estimated;
        sonde_put_real(table, run->uses_mpi ? rank->times.outside : NAN);
        put_threads(table, &rank->threads);
        sonde_put_integer(table, rank->world);
        sonde_put_integer(table, rank->world_rank);
        sonde_put_integer(table, (uint32_t)rank->process->header.pid);
        sonde_put_text(table, sonde_node_function(run, rank->inside)->name);
        sonde_put_integer(table, run->nodes[rank->inside].path)->set = rank->inside;
        sonde_put_integer(table, rank->times.estimated);
        sonde_put_real(table, sonde_io_seconds(rank));
    }
    return true;
}
