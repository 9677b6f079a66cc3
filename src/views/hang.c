/* The view `hang`: a row for each operation that a thread waits for, or for a thread with none. */
#include "views/hang.h"

#include "base/alloc.h"
#include "views/calls.h"
#include "views/places.h"

#include <stdlib.h>

enum {
    IN_VIEW = 40,
    KNOTS_IN_SUMMARY = 3,
    NEEDS_IN_SUMMARY = 8
};

const char *sonde_verdict_name(enum sonde_verdict verdict)
{
    static const char *const names[] = {[SONDE_VERDICT_PROBABLE] = "probable_deadlock",
                                        [SONDE_VERDICT_DEADLOCK] = "deadlock",
                                        [SONDE_VERDICT_PEER_DIED] = "peer_died"};
    return names[verdict];
}

const char *sonde_waiter_call(const struct sonde_run *run, const struct sonde_waiter *waiter)
{
    return sonde_node_is_region(run, waiter->node) ? sonde_node_function(run, waiter->node)->name
                                                   : NULL;
}

static const struct sonde_location *location_of(const struct sonde_run *run,
                                                const struct sonde_waiter *waiter)
{
    if (!waiter->node)
        return NULL;
    return sonde_waiter_call(run, waiter) ? &sonde_call_site(run, waiter->node)->location
                                          : &run->nodes[waiter->node].location;
}

char *sonde_waiter_place(const struct sonde_run *run, const struct sonde_waiter *waiter)
{
    const struct sonde_location *location = location_of(run, waiter);
    return location ? sonde_place_text(location) : NULL;
}

static void put_need(const struct sonde_hang *hang, struct sonde_table *table,
                     const struct sonde_need *need)
{
    static const char *const actions[] = {[SONDE_ACTION_UNKNOWN] = "other",
                                          [SONDE_ACTION_SEND] = "send",
                                          [SONDE_ACTION_RECEIVE] = "receive",
                                          [SONDE_ACTION_COLLECTIVE] = "collective"};
    static const struct sonde_need none = {.peer = -1};
    sonde_put_text(table, need ? actions[need->action] : NULL);
    need = need ? need : &none;
    bool is_message = need->action == SONDE_ACTION_SEND || need->action == SONDE_ACTION_RECEIVE;
    if (need->awaited)
        sonde_put_ranks(table, &hang->parties[need->party].ranks, SIZE_MAX);
    else
        sonde_put_null(table);
    sonde_put_integer(table, (uint64_t)need->peer)->set = need->peer >= 0;
    sonde_put_integer(table, (uint64_t)need->tag)->set = is_message && need->tag >= 0;
    sonde_put_integer(table, need->comm)->set = need->comm;
    sonde_put_text(table, hang->run->comms[need->comm].name);
    sonde_put_integer(table, need->matched)->set = need->comm;
}

static void put_row(const struct sonde_hang *hang, struct sonde_table *table,
                    const struct sonde_waiter *waiter, const struct sonde_need *need)
{
    static const char *const doings[] = {
        [SONDE_STANCE_WORK] = "outside_mpi",  [SONDE_STANCE_CALL] = "in_mpi",
        [SONDE_STANCE_POLLS] = "polling",     [SONDE_STANCE_FINALIZE] = "finalizing",
        [SONDE_STANCE_FINISHED] = "finished", [SONDE_STANCE_DIED] = "died"};
    const struct sonde_run *run = hang->run;
    sonde_put_integer(table, waiter->rank->number);
    sonde_put_integer(table, waiter->thread);
    sonde_put_text(table, doings[waiter->doing]);
    sonde_put_text(table, sonde_verdict_name(waiter->verdict));
    sonde_put_text(table, sonde_waiter_call(run, waiter));
    sonde_put_real(table, waiter->time);
    put_need(hang, table, need);
    sonde_put_line(table, location_of(run, waiter));
    sonde_put_integer(table, run->nodes[waiter->node].path)->set = waiter->node;
}

static void put_waiter(const struct sonde_hang *hang, struct sonde_table *table,
                       const struct sonde_waiter *waiter)
{
    size_t before = table->cell_count;
    for (size_t i = 0; i < waiter->need_count; i++) {
        if (waiter->needs[i].awaited)
            put_row(hang, table, waiter, &waiter->needs[i]);
    }
    if (table->cell_count == before)
        put_row(hang, table, waiter, NULL);
}

static bool has_unfinished_rank(const struct sonde_run *run)
{
    for (size_t i = 0; i < run->rank_count; i++) {
        if (run->ranks[i].state != SONDE_RANK_FINISHED)
            return true;
    }
    return false;
}

bool sonde_build_hang(const struct sonde_request *request, struct sonde_table *table,
                      struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"rank", NULL, SONDE_ID, false},        {"thread", NULL, SONDE_ID, false},
        {"doing", NULL, SONDE_TEXT, false},     {"verdict", NULL, SONDE_TEXT, false},
        {"inside", NULL, SONDE_CODE, false},    {"inside_s", NULL, SONDE_SECONDS, false},
        {"operation", NULL, SONDE_TEXT, false}, {"waits_for", NULL, SONDE_TEXT, false},
        {"peer", NULL, SONDE_ID, false},        {"tag", NULL, SONDE_ID, false},
        {"comm", NULL, SONDE_ID, false},        {"comm_name", NULL, SONDE_TEXT, false},
        {"matched", NULL, SONDE_BOOL, false},   {"file", NULL, SONDE_FILE, false},
        {"line", NULL, SONDE_ID, false},        {"path", NULL, SONDE_PATH, false},
    };
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    if (!has_unfinished_rank(request->run))
        return true;
    struct sonde_hang hang;
    bool read = sonde_hang_diagnose(request->run, &hang, error);
    for (size_t i = 0; read && i < hang.waiter_count; i++) {
        const struct sonde_waiter *waiter = &hang.waiters[i];
        if (waiter->doing != SONDE_STANCE_FINISHED &&
            sonde_request_has(request, waiter->rank->number))
            put_waiter(&hang, table, waiter);
    }
    sonde_warn_of_knots(&hang);
    sonde_hang_free(&hang);
    return read;
}

bool sonde_print_hang_view(const struct sonde_request *request, const struct sonde_page *page,
                           struct sonde_error *error)
{
    if (!has_unfinished_rank(request->run)) {
        sonde_page_line(page, SONDE_PLAIN, "Every recorded rank finished.");
        return true;
    }
    size_t most = request->top == SIZE_MAX ? IN_VIEW : request->top;
    struct sonde_hang hang;
    bool read = sonde_hang_diagnose(request->run, &hang, error);
    if (read) {
        sonde_page_line(page, SONDE_BOLD, "%s",
                        hang.running ? "The job is running" : "The job did not finish");
        sonde_print_knots(&hang, page, most);
        sonde_print_places(&hang, request, page, most);
        sonde_print_needs(&hang, request, page, most);
    }
    sonde_hang_free(&hang);
    return read;
}

bool sonde_print_hang(const struct sonde_summary *summary, const struct sonde_page *page,
                      struct sonde_error *error)
{
    if (!has_unfinished_rank(summary->request->run))
        return true;
    struct sonde_hang hang;
    bool read = sonde_hang_diagnose(summary->request->run, &hang, error);
    if (read) {
        sonde_print_knots(&hang, page, KNOTS_IN_SUMMARY);
        sonde_print_needs(&hang, summary->request, page, NEEDS_IN_SUMMARY);
    }
    sonde_hang_free(&hang);
    return read;
}

void sonde_add_hang_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    struct sonde_run *run = summary->request->run;
    struct sonde_hang hang = {0};
    struct sonde_error error;
    if (has_unfinished_rank(run) && !sonde_hang_diagnose(run, &hang, &error))
        sonde_run_warn(run, "%s", error.text);
    sonde_put_text(sonde_add_field(table, "hang", SONDE_TEXT), sonde_verdict_name(hang.verdict));
    sonde_warn_of_knots(&hang);
    sonde_hang_free(&hang);
}
