#include "views/view.h"

#include "analysis/profile.h"
#include "analysis/warnings.h"
#include "base/alloc.h"
#include "base/draft.h"
#include "views/annotations.h"
#include "views/counters.h"
#include "views/devices.h"
#include "views/files.h"
#include "views/findings/findings.h"
#include "views/fpe.h"
#include "views/hang.h"
#include "views/memory.h"
#include "views/openmp.h"
#include "views/overflows.h"
#include "views/transports.h"
#include "views/waits.h"

#include <stdlib.h>

enum {
    BY_PART = SONDE_BY_RANK | SONDE_BY_THREAD
};

static const char no_calls[] =
    "no call was recorded; see --enable, --mpi-groups and --pcontrol of 'sonde run'";
static const char no_samples[] = "no sample was taken: the run was too short, or sampling was off";
static const char no_overflows[] = "no counter was sampled; see --sample-counter of 'sonde run'";
static const char no_allocations[] =
    "no allocation was recorded; see --enable memory of 'sonde run'";
static const char no_messages[] =
    "no message was recorded; see --enable, --mpi-groups and --pcontrol of 'sonde run'";

const struct sonde_view sonde_views[] = {
    {"summary", "The run on one screen", .build = sonde_build_summary,
     .print = sonde_print_summary},
    {"findings", "What to fix first, and the time that it could win", .build = sonde_build_findings,
     .print = sonde_print_findings},
    {"ranks", "Each rank's state and times", SONDE_BY_RANK, .build = sonde_build_ranks},
    {"hang", "Who waits for whom in a job that runs or was killed", SONDE_BY_RANK,
     .build = sonde_build_hang, .print = sonde_print_hang_view,
     .if_empty = "every recorded rank finished"},
    {"functions", "Time, calls and bytes by function", BY_PART, .build = sonde_build_functions,
     .if_empty = no_calls},
    {"sites", "Measured calls by call site", BY_PART, .build = sonde_build_sites,
     .if_empty = no_calls},
    {"paths", "The call tree", BY_PART, .build = sonde_build_paths, .if_empty = no_calls},
    {"lines", "Sampled time by source line", BY_PART, .build = sonde_build_lines,
     .if_empty = no_samples},
    {"objects", "Time by executable and library", BY_PART, .build = sonde_build_objects,
     .if_empty = no_samples},
    {"callers", "The callers and callees of --function NAME", BY_PART, .build = sonde_build_callers,
     .if_empty = "the chosen ranks spent no time in that function",
     .options = SONDE_TAKES_FUNCTION},
    {"source", "The source of --function NAME, with each line's time", .build = sonde_build_source,
     .if_empty = "no source line of that function took time; was it compiled with -g?",
     .options = SONDE_TAKES_FUNCTION},
    {"sizes", "Calls by communicator size and message size", BY_PART, .build = sonde_build_sizes,
     .if_empty = no_messages},
    {"matrix", "Traffic between ranks, or hosts", SONDE_BY_RANK | SONDE_BY_HOST,
     .build = sonde_build_matrix, .if_empty = no_messages},
    {"communicators", "Communicators and their use", BY_PART, .build = sonde_build_communicators,
     .if_empty = no_calls},
    {"memory", "Allocations, the peak and leaks by call path", SONDE_BY_RANK,
     .build = sonde_build_memory, .if_empty = no_allocations},
    {"memory-sites", "The same by call site", SONDE_BY_RANK, .build = sonde_build_memory_sites,
     .if_empty = no_allocations},
    {"fpe", "Where floating-point exceptions arose, in order of time", BY_PART,
     .build = sonde_build_fpe},
    {"files", "Bytes, calls and time by file", SONDE_BY_RANK, .build = sonde_build_files,
     .if_empty =
         "no I/O was recorded: the program did none, or --disable io or --pcontrol left it out"},
    {"waits", "Who waited for whom, and why", SONDE_BY_RANK, .build = sonde_build_waits,
     .print = sonde_print_waits_view},
    {"estimated-waits", "The same from the profile, without reading a trace", SONDE_BY_RANK,
     .build = sonde_build_estimated_waits, .print = sonde_print_estimated_waits},
    {"causes", "The work that others waited for", SONDE_BY_RANK, .build = sonde_build_causes,
     .print = sonde_print_causes},
    {"critical-path", "What sets the run's length (needs --trace)", SONDE_BY_RANK,
     .build = sonde_build_critical_path, .print = sonde_print_critical_path},
    {"openmp", "Work, waiting and imbalance of parallel regions", BY_PART,
     .build = sonde_build_openmp,
     .if_empty = "no parallel region of OpenMP was recorded: the program had none, or --disable "
                 "openmp left it out"},
    {"metadata", "What the program said about its run", .build = sonde_build_metadata,
     .if_empty = "the program gave no metadata; see sonde_metadata in sonde/annotate.h"},
    {"topologies", "Ranks and threads in the program's grids", .build = sonde_build_topologies,
     .if_empty = "the program defined no topology; see sonde_topology in sonde/annotate.h"},
    {"kernels", "Kernels, transfers and allocations of accelerators", BY_PART,
     .build = sonde_build_kernels,
     .if_empty = "no work of an accelerator was recorded: the program had none, or --disable gpu "
                 "left it out"},
    {"devices", "Each rank's accelerators and their busy time", SONDE_BY_RANK,
     .build = sonde_build_devices,
     .if_empty =
         "no accelerator was recorded: the program used none, or --disable gpu left it out"},
    {"counters", "Counters of the processor, the network and MPI", BY_PART | SONDE_BY_HOST,
     .build = sonde_build_counters, .options = SONDE_TAKES_SERIES},
    {"counter-paths", "Counters by call path", BY_PART | SONDE_BY_HOST,
     .build = sonde_build_counter_paths,
     .if_empty = "no counter was charged to a call path; see --counters of 'sonde run'"},
    {"overflows", "Samples of --sample-counter by function", BY_PART,
     .build = sonde_build_overflows, .if_empty = no_overflows},
    {"overflow-paths", "The same by call path", BY_PART, .build = sonde_build_overflow_paths,
     .if_empty = no_overflows},
    {"overflow-lines", "The same by source line", BY_PART, .build = sonde_build_overflow_lines,
     .if_empty = no_overflows},
    {"endpoints", "UCX's endpoints, lanes and rendezvous thresholds", SONDE_BY_RANK,
     .build = sonde_build_endpoints,
     .if_empty = "no endpoint of UCX was recorded; see --enable ucx of 'sonde run'"},
    {0},
};

const struct sonde_renderer sonde_renderers[] = {
    {"text", sonde_render_text},
    {"json", sonde_render_json},
    {"csv", sonde_render_csv},
    {0},
};

bool sonde_request_has(const struct sonde_request *request, uint32_t rank)
{
    return !request->ranks.count || sonde_rank_list_has(&request->ranks, rank);
}

size_t sonde_request_rank_count(const struct sonde_request *request)
{
    size_t count = 0;
    for (size_t i = 0; i < request->run->rank_count; i++)
        count += sonde_request_has(request, request->run->ranks[i].number);
    return count;
}

bool sonde_request_check(const struct sonde_request *request, struct sonde_error *error)
{
    return sonde_request_rank_count(request) ||
           sonde_fail(error, "--ranks names no recorded rank; the run has ranks 0 to %u",
                      request->run->size - 1);
}

bool sonde_request_visit(const struct sonde_request *request, bool with_profiles,
                         sonde_rank_visitor *visit, void *context, struct sonde_error *error)
{
    struct sonde_run *run = request->run;
    bool *wanted = sonde_calloc(run->rank_count, sizeof *wanted);
    for (size_t i = 0; i < run->rank_count; i++)
        wanted[i] = sonde_request_has(request, run->ranks[i].number);
    bool read = with_profiles ? sonde_run_visit_some_profiles(run, wanted, visit, context, error)
                              : sonde_run_visit_some(run, wanted, visit, context, error);
    free(wanted);
    return read;
}

static void print_warnings(const struct sonde_run *run, const struct sonde_page *page)
{
    for (size_t i = 0; i < run->warning_count; i++)
        sonde_page_line(page, SONDE_ALERT, "Warning: %s", run->warnings[i]);
    if (run->warning_count)
        fputc('\n', page->out);
}

/* The warnings come first, but printing can add to them. */
static bool print_with_warnings(const struct sonde_view *view, const struct sonde_request *request,
                                const struct sonde_page *page, struct sonde_error *error)
{
    char *text = NULL;
    size_t size = 0;
    struct sonde_page draft = *page;
    draft.out = sonde_draft_open(&text, &size);
    bool printed = view->print(request, &draft, error);
    sonde_draft_close(draft.out);
    if (printed) {
        print_warnings(request->run, page);
        fputs(text, page->out);
    }
    free(text);
    return printed;
}

bool sonde_view_build(const struct sonde_view *view, const struct sonde_request *request,
                      struct sonde_table *table, struct sonde_error *error)
{
    *table = (struct sonde_table){.view = view->name, .run = request->run};
    if (!view->build(request, table, error))
        return false;
    if (!table->cell_count && view->if_empty)
        sonde_run_warn(request->run, "%s", view->if_empty);
    sonde_table_cut(table, request->top);
    return true;
}

bool sonde_view_show(const struct sonde_view *view, const struct sonde_renderer *renderer,
                     struct sonde_request request, const struct sonde_page *page,
                     struct sonde_error *error)
{
    struct sonde_run *run = request.run;
    if (!sonde_request_check(&request, error))
        return false;
    request.for_text = renderer->render == sonde_render_text;
    if (request.for_text && view->print)
        return print_with_warnings(view, &request, page, error);
    struct sonde_table table;
    bool built = sonde_view_build(view, &request, &table, error);
    if (built) {
        if (request.for_text)
            print_warnings(run, page);
        if (table.cell_count || !request.for_text)
            renderer->render(&table, page);
        if (renderer->render == sonde_render_csv)
            sonde_run_say_warnings(run, 0);
    }
    sonde_table_free(&table);
    return built;
}
