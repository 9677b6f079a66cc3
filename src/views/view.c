#include "views/view.h"

enum {
    BY_PART = SONDE_BY_RANK | SONDE_BY_THREAD
};

static const char no_calls[] =
    "no call was recorded; see --enable, --mpi-groups and --pcontrol of 'sonde run'";
static const char no_messages[] =
    "no message was recorded; see --enable, --mpi-groups and --pcontrol of 'sonde run'";

const struct sonde_view sonde_views[] = {
    {"summary", "The run on one screen", 0, sonde_build_summary, sonde_print_summary, NULL},
    {"ranks", "Each rank's state and times", SONDE_BY_RANK, sonde_build_ranks, NULL, NULL},
    {"functions", "Calls, time and bytes by function", BY_PART, sonde_build_functions, NULL,
     no_calls},
    {"sites", "The same by function and call site", BY_PART, sonde_build_sites, NULL, no_calls},
    {"paths", "The same by call path", BY_PART, sonde_build_paths, NULL, no_calls},
    {"sizes", "Calls by communicator size and message size", BY_PART, sonde_build_sizes, NULL,
     no_messages},
    {"matrix", "Traffic between ranks, or hosts", SONDE_BY_RANK | SONDE_BY_HOST, sonde_build_matrix,
     NULL, no_messages},
    {"communicators", "Communicators and their use", BY_PART, sonde_build_communicators, NULL,
     no_calls},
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

static void print_warnings(const struct sonde_run *run, const struct sonde_page *page)
{
    for (size_t i = 0; i < run->warning_count; i++)
        sonde_page_line(page, SONDE_ALERT, "Warning: %s", run->warnings[i]);
    if (run->warning_count)
        fputc('\n', page->out);
}

bool sonde_view_show(const struct sonde_view *view, const struct sonde_renderer *renderer,
                     struct sonde_request request, const struct sonde_page *page,
                     struct sonde_error *error)
{
    struct sonde_run *run = request.run;
    if (!sonde_request_rank_count(&request))
        return sonde_fail(error, "--ranks names no recorded rank; the run has ranks 0 to %u",
                          run->size - 1);
    request.for_text = renderer->render == sonde_render_text;
    if (request.for_text && view->print) {
        print_warnings(run, page);
        return view->print(&request, page, error);
    }
    struct sonde_table table = {.view = view->name, .run = run};
    bool built = view->build(&request, &table, error);
    if (built) {
        if (!table.cell_count && view->if_empty)
            sonde_run_warn(run, "%s", view->if_empty);
        sonde_table_cut(&table, request.top);
        if (request.for_text)
            print_warnings(run, page);
        if (table.cell_count || !request.for_text)
            renderer->render(&table, page);
        for (size_t i = 0; renderer->render == sonde_render_csv && i < run->warning_count; i++)
            sonde_say("warning: %s", run->warnings[i]);
    }
    sonde_table_free(&table);
    return built;
}
