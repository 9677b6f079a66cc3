/* What `sonde top` shows: a row for each rank, below the diagnosis if ranks have waited long. */
#include "views/hang.h"

#include "base/alloc.h"
#include "base/draft.h"
#include "views/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RANGES_SHOWN = 3,
    ITEMS_WITHOUT_LIMIT = 12,
    FEWEST_ITEMS = 1,
    ROWS_PER_ITEM = 2 /* of the table, for each item of the sections above it */
};

static const double long_wait = 1;

static double mpi_share(const struct sonde_run *run, const struct sonde_rank *rank)
{
    return run->uses_mpi && rank->times.span > 0 ? rank->times.mpi / rank->times.span : NAN;
}

static int by_first(const void *left, const void *right)
{
    return SONDE_COMPARE(((const struct sonde_rank_range *)left)->first,
                         ((const struct sonde_rank_range *)right)->first);
}

/* The ranges of all parties that the waiter lacks something from, in order. They may overlap. */
static struct sonde_rank_list awaited_ranges(const struct sonde_hang *hang,
                                             const struct sonde_waiter *waiter)
{
    struct sonde_rank_list all = {0};
    for (size_t n = 0; n < waiter->need_count; n++) {
        const struct sonde_need *need = &waiter->needs[n];
        if (!need->awaited || need->matched)
            continue;
        const struct sonde_rank_list *ranks = &hang->parties[need->party].ranks;
        for (size_t i = 0; i < ranks->count; i++)
            sonde_rank_list_add(&all, ranks->ranges[i].first, ranks->ranges[i].last);
    }
    if (all.count)
        qsort(all.ranges, all.count, sizeof *all.ranges, by_first);
    return all;
}

static void put_awaited(const struct sonde_hang *hang, struct sonde_table *table,
                        const struct sonde_waiter *waiter, size_t most)
{
    struct sonde_rank_list all = awaited_ranges(hang, waiter);
    struct sonde_rank_list merged = {0};
    uint32_t next = 0;
    for (size_t i = 0; i < all.count; i++) {
        struct sonde_rank_range range = all.ranges[i];
        if (range.last < next)
            continue;
        sonde_rank_list_add(&merged, range.first > next ? range.first : next, range.last);
        next = range.last + 1;
    }
    sonde_put_ranks(table, &merged, most);
    free(merged.ranges);
    free(all.ranges);
}

static void put_row(const struct sonde_request *request, const struct sonde_hang *hang,
                    struct sonde_table *table, const struct sonde_waiter *waiter)
{
    const struct sonde_run *run = hang->run;
    const struct sonde_rank *rank = waiter->rank;
    char *place = sonde_waiter_place(run, waiter);
    sonde_put_integer(table, rank->number);
    sonde_put_text(table, run->hosts[rank->host]);
    sonde_put_text(table, sonde_rank_state_name(rank->state));
    sonde_put_real(table, rank->times.wall);
    sonde_put_real(table, run->uses_mpi ? rank->times.mpi : NAN);
    sonde_put_real(table, mpi_share(run, rank));
    sonde_put_text(table, sonde_waiter_call(run, waiter));
    sonde_put_real(table, waiter->time);
    put_awaited(hang, table, waiter, request->for_text ? RANGES_SHOWN : SIZE_MAX);
    sonde_put_text(table, place);
    sonde_put_text(table, sonde_verdict_name(waiter->verdict));
    sonde_put_integer(table, run->nodes[waiter->node].path)->set = waiter->node;
    free(place);
}

/* Dead ranks, and then those that the others tend to wait for. */
static int by_interest(const void *left, const void *right)
{
    const struct sonde_rank *a = (*(const struct sonde_waiter *const *)left)->rank;
    const struct sonde_rank *b = (*(const struct sonde_waiter *const *)right)->rank;
    if (a->state != b->state)
        return SONDE_COMPARE(b->state, a->state);
    int order = SONDE_COMPARE(a->times.mpi / fmax(a->times.span, 1e-9),
                              b->times.mpi / fmax(b->times.span, 1e-9));
    return order ? order : SONDE_COMPARE(a->number, b->number);
}

static void fill(const struct sonde_request *request, const struct sonde_hang *hang,
                 struct sonde_table *table)
{
    static const struct sonde_column columns[] = {
        {"rank", "rank", SONDE_ID, false},
        {"host", "host", SONDE_TEXT, true},
        {"state", "state", SONDE_TEXT, false},
        {"wall_s", NULL, SONDE_SECONDS, false},
        {"mpi_s", NULL, SONDE_SECONDS, false},
        {"mpi_share", "MPI", SONDE_SHARE, false},
        {"inside", "inside", SONDE_CODE, false},
        {"inside_s", "for", SONDE_SECONDS, false},
        {"waits_for", "waits for", SONDE_TEXT, true},
        {"place", "at", SONDE_TEXT, true},
        {"verdict", NULL, SONDE_TEXT, false},
        {"path", NULL, SONDE_PATH, false},
    };
    const struct sonde_run *run = hang->run;
    const struct sonde_waiter **rows = sonde_calloc(run->rank_count, sizeof(void *));
    size_t count = 0;
    for (size_t i = 0; i < run->rank_count; i++) {
        if (sonde_request_has(request, run->ranks[i].number))
            rows[count++] = sonde_hang_waiter(hang, run->ranks[i].number);
    }
    if (count > request->top)
        qsort((void *)rows, count, sizeof(void *), by_interest);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    if (run->host_count == 1)
        sonde_table_retitle(table, "host", NULL);
    for (size_t i = 0; i < count && i < request->top; i++)
        put_row(request, hang, table, rows[i]);
    free((void *)rows);
}

bool sonde_build_top(const struct sonde_request *request, struct sonde_table *table,
                     struct sonde_error *error)
{
    struct sonde_hang hang;
    bool read = sonde_hang_diagnose(request->run, &hang, error);
    if (read)
        fill(request, &hang, table);
    sonde_warn_of_knots(&hang);
    sonde_hang_free(&hang);
    return read;
}

static void print_heading(const struct sonde_run *run, const struct sonde_page *page)
{
    size_t running = 0;
    double wall = 0;
    double least = NAN;
    double most = NAN;
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        running += rank->state == SONDE_RANK_RUNNING;
        wall = fmax(wall, rank->times.wall);
        least = fmin(least, mpi_share(run, rank));
        most = fmax(most, mpi_share(run, rank));
    }
    char shares[64] = "";
    if (!isnan(most))
        (void)snprintf(shares, sizeof shares, ", MPI %.0f%% to %.0f%%", 100 * least, 100 * most);
    const char *program = sonde_process_property(run->ranks[0].process, "program");
    const char *slash = program ? strrchr(program, '/') : NULL;
    sonde_page_line(page, SONDE_BOLD, "%s: %s of %s rank%s running after %s%s",
                    slash ? slash + 1 : "The program", sonde_read_count(running).text,
                    sonde_read_count(run->size).text, run->size == 1 ? "" : "s",
                    sonde_read_seconds(wall).text, shares);
}

static bool has_long_wait(const struct sonde_hang *hang)
{
    for (size_t i = 0; i < hang->waiter_count; i++) {
        if (hang->waiters[i].doing != SONDE_STANCE_WORK && hang->waiters[i].time >= long_wait)
            return true;
    }
    return false;
}

static void print_table(const struct sonde_request *request, const struct sonde_hang *hang,
                        const struct sonde_page *page)
{
    struct sonde_table table = {.run = hang->run};
    size_t count = sonde_request_rank_count(request);
    fill(request, hang, &table);
    fputc('\n', page->out);
    sonde_render_text(&table, page);
    if (count > request->top)
        sonde_page_line(page, SONDE_FAINT, "  and %s more, with more MPI time; see --ranks",
                        sonde_read_count(count - request->top).text);
    sonde_table_free(&table);
}

/* With at most `rows` rows of ranks, and sections in proportion. */
static void print_page(struct sonde_request request, const struct sonde_hang *hang,
                       const struct sonde_page *page, size_t rows)
{
    size_t most = rows == SIZE_MAX ? ITEMS_WITHOUT_LIMIT : FEWEST_ITEMS + rows / ROWS_PER_ITEM;
    request.top = rows;
    print_heading(hang->run, page);
    sonde_print_knots(hang, page, most);
    if (has_long_wait(hang)) {
        sonde_print_places(hang, &request, page, most);
        sonde_print_needs(hang, &request, page, most);
    }
    print_table(&request, hang, page);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static size_t lines_for(const struct sonde_request *request, const struct sonde_hang *hang,
                        struct sonde_page draft, size_t rows)
{
    char *text = NULL;
    size_t size = 0;
    draft.out = sonde_draft_open(&text, &size);
    print_page(*request, hang, &draft, rows);
    sonde_draft_close(draft.out);
    size_t lines = count_lines(text);
    free(text);
    return lines;
}

static size_t rows_that_fit(const struct sonde_request *request, const struct sonde_hang *hang,
                            const struct sonde_page *page)
{
    size_t low = 1;
    for (size_t high = request->top; low < high;) {
        size_t middle = (low + high + 1) / 2;
        if (lines_for(request, hang, *page, middle) <= request->top)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

bool sonde_print_top(const struct sonde_request *request, const struct sonde_page *page,
                     struct sonde_error *error)
{
    struct sonde_hang hang;
    bool read = sonde_hang_diagnose(request->run, &hang, error);
    if (read)
        print_page(*request, &hang, page,
                   request->top == SIZE_MAX ? SIZE_MAX : rows_that_fit(request, &hang, page));
    sonde_hang_free(&hang);
    return read;
}
