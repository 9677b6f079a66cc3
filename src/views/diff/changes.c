/* How the self time of each function or path differs from what the baseline leads one to expect. */
#include "base/alloc.h"
#include "views/calls.h"
#include "views/diff/settings.h"
#include "views/diff/tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A change is noise unless it exceeds all of these. docs/diff.md has them too. */
static const double deviations = 3;      /* of the error of sampling */
static const double share_of_own = 0.05; /* of the larger of the two times */
static const double share_of_wall = 0.005;
static const double least_seconds = 0.001;

/* Times are of one rank or thread, and NAN where the run did not measure the function. */
struct side {
    struct sonde_amount amount;
    double variance;
};

struct change {
    uint32_t id;
    const struct sonde_function *function;
    struct side before, after;
    double seconds, noise;
};

struct listing {
    const struct sonde_diff_request *request;
    struct sonde_table *table;
    enum sonde_grouping grouping;
    const struct sonde_compared_run *run;
};

/* n samples have a variance of n, and where none fell, one might have. A measured call's whole time
 * is exact, so its self time is as good as the smaller of its two parts. */
static double uncertain_time(const struct sonde_amount *amount, double period)
{
    if (!amount->counted)
        return fmax(amount->self, period);
    return amount->estimated ? fmax(fmin(amount->self, amount->time - amount->self), 0) : 0;
}

static struct side side_of(const struct listing *listing, const struct sonde_compared_run *run,
                           const struct change *change, double factor)
{
    const struct sonde_comparison *comparison = listing->request->comparison;
    struct side side = {0};
    if (change->id < run->amount_counts[listing->grouping])
        side.amount = run->amounts[listing->grouping][change->id];
    if (!side.amount.counted && !sonde_settings_measure(run, change->function))
        return (struct side){.amount = {.self = NAN, .time = NAN}};
    factor /= comparison->by_threads ? (double)run->threads : run->recorded_ranks;
    side.amount.counted |= change->function->kind && !side.amount.time;
    side.variance =
        uncertain_time(&side.amount, run->sample_period) * run->sample_period * factor * factor;
    side.amount.self *= factor;
    side.amount.time *= factor;
    return side;
}

static struct change change_of(const struct listing *listing, uint32_t id)
{
    const struct sonde_comparison *comparison = listing->request->comparison;
    const struct sonde_run *names = &comparison->names.run;
    uint32_t function = listing->grouping == SONDE_PATHS ? names->paths[id].function : id;
    struct change change = {.id = id, .function = &names->functions[function]};
    double ideal = sonde_compared_ideal(comparison, listing->run);
    change.before = side_of(listing, comparison->runs, &change, ideal);
    change.after = side_of(listing, listing->run, &change, 1);
    change.seconds = change.after.amount.self - change.before.amount.self;
    double larger = fmax(change.before.amount.self, change.after.amount.self);
    double wall = fmax(comparison->runs[0].wall * ideal, listing->run->wall);
    change.noise = fmax(deviations * sqrt(change.before.variance + change.after.variance),
                        fmax(share_of_own * larger, fmax(share_of_wall * wall, least_seconds)));
    return change;
}

static bool is_real(const struct change *change)
{
    return fabs(change->seconds) > change->noise;
}

static bool is_present(const struct side *side)
{
    return side->amount.time > 0 || side->amount.calls;
}

static const char *verdict_of(const struct change *change)
{
    if (!is_real(change))
        return isnan(change->seconds) ? NULL : "same";
    if (change->seconds > 0)
        return is_present(&change->before) ? "slower" : "new";
    return is_present(&change->after) ? "faster" : "gone";
}

/* Real changes first. In scaling, the losses come before the gains. */
static int by_importance(const void *left, const void *right, void *is_scaling)
{
    const struct change *x = left;
    const struct change *y = right;
    int order = SONDE_COMPARE(is_real(y), is_real(x));
    order = order ? order : SONDE_COMPARE(!!isnan(x->seconds), !!isnan(y->seconds));
    if (!order && *(const bool *)is_scaling)
        order = SONDE_COMPARE(y->seconds, x->seconds);
    order = order ? order : SONDE_COMPARE(fabs(y->seconds), fabs(x->seconds));
    return order ? order : SONDE_COMPARE(x->id, y->id);
}

static void add_columns(const struct listing *listing)
{
    const struct sonde_diff_request *request = listing->request;
    bool scaling = request->comparison->scaling;
    bool by_path = listing->grouping == SONDE_PATHS;
    enum sonde_type signed_time = request->for_reading ? SONDE_AMOUNT : SONDE_SECONDS;
    static const struct sonde_column run[] = {{"run", NULL, SONDE_TEXT, false},
                                              {"ranks", NULL, SONDE_COUNT, false}};
    const struct sonde_column name = {"name", by_path ? NULL : "function", SONDE_CODE, false};
    const struct sonde_column path = {"path", "path",
                                      request->for_reading ? SONDE_TEXT : SONDE_PATH, false};
    const struct sonde_column columns[] = {
        {"kind", NULL, SONDE_TEXT, false},
        {"verdict", scaling ? NULL : "verdict", SONDE_TEXT, false},
        {"before_s", scaling ? "ideal" : "before", SONDE_SECONDS, false},
        {"after_s", scaling ? "measured" : "after", SONDE_SECONDS, false},
        {"change_s", scaling ? "lost" : "change", signed_time, false},
        sonde_change_column(request, "change", scaling ? NULL : "by"),
        {"efficiency", scaling ? "efficiency" : NULL, SONDE_SHARE, false},
        {"noise_s", "noise", SONDE_SECONDS, true},
        {"calls_before", scaling ? NULL : "calls before", SONDE_COUNT, true},
        {"calls_after", scaling ? NULL : "calls after", SONDE_COUNT, true},
        {"total_before_s", NULL, SONDE_SECONDS, false},
        {"total_after_s", NULL, SONDE_SECONDS, false},
        {"estimated", NULL, SONDE_BOOL, false}};
    sonde_table_columns(listing->table, run, SONDE_COUNT_OF(run));
    sonde_table_columns(listing->table, &name, 1);
    sonde_table_columns(listing->table, &path, by_path);
    sonde_table_columns(listing->table, columns, SONDE_COUNT_OF(columns));
    listing->table->whole_names = by_path;
}

static void put_short_path(struct sonde_table *table, uint32_t path)
{
    const char **names = sonde_path_names(table->run, path);
    char *text = NULL;
    for (size_t i = 0; names[i]; i++)
        sonde_join(&text, " > ", sonde_short_name(names[i]));
    sonde_put_owned(table, text);
    free(names);
}

static void put_names(const struct listing *listing, const struct change *change)
{
    struct sonde_table *table = listing->table;
    bool for_reading = listing->request->for_reading;
    sonde_put_text(table, listing->run->directory);
    sonde_put_integer(table, listing->run->ranks);
    sonde_put_function(table, change->function, for_reading);
    if (listing->grouping == SONDE_PATHS && for_reading)
        put_short_path(table, change->id);
    else if (listing->grouping == SONDE_PATHS)
        sonde_put_integer(table, change->id);
    sonde_put_text(table, sonde_kind_name(change->function));
}

static void put_seconds(const struct listing *listing, double seconds)
{
    if (!listing->request->for_reading) {
        sonde_put_real(listing->table, seconds);
        return;
    }
    sonde_put_owned(listing->table, sonde_format("%c%s", seconds < 0 ? '-' : '+',
                                                 sonde_read_seconds(fabs(seconds)).text));
}

static void put_calls(struct sonde_table *table, const struct sonde_amount *amount, bool shown)
{
    struct sonde_cell *cell = sonde_put_integer(table, amount->calls);
    cell->set = amount->counted && shown;
    cell->lower_bound = amount->lower_bound;
}

static void put_change(const struct listing *listing, const struct change *change)
{
    struct sonde_table *table = listing->table;
    const struct sonde_amount *before = &change->before.amount;
    const struct sonde_amount *after = &change->after.amount;
    bool shows_calls = !listing->request->for_reading || before->calls != after->calls;
    put_names(listing, change);
    sonde_put_text(table, verdict_of(change));
    sonde_put_real(table, before->self)->estimated = before->estimated;
    sonde_put_real(table, after->self)->estimated = after->estimated;
    put_seconds(listing, change->seconds);
    sonde_put_change(listing->request, table, change->seconds / before->self);
    sonde_put_real(table, listing->request->comparison->scaling ? before->self / after->self : NAN);
    sonde_put_real(table, isnan(change->seconds) ? NAN : change->noise);
    put_calls(table, before, shows_calls);
    put_calls(table, after, shows_calls);
    sonde_put_real(table, before->time);
    sonde_put_real(table, after->time);
    sonde_put_integer(table, before->estimated || after->estimated);
}

static void put_run(const struct listing *listing)
{
    const struct sonde_comparison *comparison = listing->request->comparison;
    const struct sonde_run *names = &comparison->names.run;
    size_t ids = listing->grouping == SONDE_PATHS ? names->path_count : names->function_count;
    bool is_scaling = comparison->scaling;
    struct change *changes = sonde_calloc(ids, sizeof *changes);
    size_t count = 0;
    for (uint32_t id = 1; id < ids; id++) {
        struct change change = change_of(listing, id);
        bool is_news = is_real(&change) && (!is_scaling || change.seconds > 0);
        if (listing->request->for_reading ? is_news
                                          : is_present(&change.before) || is_present(&change.after))
            changes[count++] = change;
    }
    qsort_r(changes, count, sizeof *changes, by_importance, &is_scaling);
    for (size_t i = 0; i < count; i++)
        put_change(listing, &changes[i]);
    free(changes);
}

static const char *note_of(const struct sonde_comparison *comparison,
                           const struct sonde_table *table)
{
    if (!table->cell_count)
        return "None beyond the noise.";
    if (comparison->by_threads)
        return "Self times, as means over threads. Noise is left out.";
    return comparison->runs[0].ranks > 1 || comparison->runs[comparison->run_count - 1].ranks > 1
               ? "Self times, as means over ranks. Noise is left out."
               : "Self times. Noise is left out.";
}

/* The largest run comes first, and is the only one that is read by a person. */
static void build(const struct sonde_diff_request *request, struct sonde_table *table,
                  enum sonde_grouping grouping)
{
    static const char *const headings[][SONDE_GROUPINGS] = {
        {"Functions that changed", "Call paths that changed"},
        {"Functions that scale worst, in the largest run",
         "Call paths that scale worst, in the largest run"}};
    const struct sonde_comparison *comparison = request->comparison;
    struct listing listing = {request, table, grouping, NULL};
    add_columns(&listing);
    size_t last = request->for_reading ? comparison->run_count - 1 : 1;
    for (size_t i = comparison->run_count; i-- > last;) {
        listing.run = &comparison->runs[i];
        put_run(&listing);
    }
    table->heading = headings[comparison->scaling != SONDE_NO_SCALING][grouping];
    table->note = note_of(comparison, table);
}

void sonde_diff_functions(const struct sonde_diff_request *request, struct sonde_table *table)
{
    build(request, table, SONDE_FUNCTIONS);
}

void sonde_diff_paths(const struct sonde_diff_request *request, struct sonde_table *table)
{
    build(request, table, SONDE_PATHS);
}
