#include "views/view.h"

#include <math.h>

bool sonde_build_ranks(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    (void)error;
    static const char *const states[] = {[SONDE_RANK_FINISHED] = "finished",
                                         [SONDE_RANK_RUNNING] = "running",
                                         [SONDE_RANK_DIED] = "died"};
    static const struct sonde_column columns[] = {
        {"rank", "rank", SONDE_ID, false},
        {"host", "host", SONDE_TEXT, false},
        {"state", "state", SONDE_TEXT, false},
        {"wall_s", "wall", SONDE_SECONDS, false},
        {"compute_s", "compute", SONDE_SECONDS, true},
        {"mpi_s", "MPI", SONDE_SECONDS, false},
        {"outside_s", "start+end", SONDE_SECONDS, true},
        {"threads", "threads", SONDE_COUNT, true},
        {"world", NULL, SONDE_ID, false},
        {"world_rank", NULL, SONDE_ID, false},
        {"pid", NULL, SONDE_ID, false},
        {"inside", "inside", SONDE_CODE, false},
        {"inside_path", NULL, SONDE_PATH, false},
        {"estimated", NULL, SONDE_BOOL, false},
    };
    const struct sonde_run *run = request->run;
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        if (!sonde_request_has(request, rank->number))
            continue;
        sonde_put_integer(table, rank->number);
        sonde_put_text(table, run->hosts[rank->host]);
        sonde_put_text(table, states[rank->state]);
        sonde_put_real(table, rank->times.wall);
        sonde_put_real(table, rank->times.compute);
        sonde_put_real(table, run->uses_mpi ? rank->times.mpi : NAN)->estimated =
            rank->times.estimated;
        sonde_put_real(table, run->uses_mpi ? rank->times.outside : NAN);
        sonde_put_integer(table, rank->threads.count);
        sonde_put_integer(table, rank->world);
        sonde_put_integer(table, rank->world_rank);
        sonde_put_integer(table, (uint32_t)rank->process->header.pid);
        sonde_put_text(table, sonde_node_function(run, rank->inside)->name);
        sonde_put_integer(table, run->nodes[rank->inside].path)->set = rank->inside;
        sonde_put_integer(table, rank->times.estimated);
    }
    return true;
}
