#include "views/counters_rows.h"

#include "base/alloc.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The counters are patterns of fnmatch. Of rows with one name, the first that fits is taken. */
static const struct sonde_ratio {
    const char *name, *above, *below;
} ratios[] = {
    {"instructions_per_cycle", "instructions", "?(cpu-)cycles"},
    {"instructions_per_cycle", "PAPI_TOT_INS", "PAPI_TOT_CYC"},
    {"flops_per_cycle", "PAPI_FP_OPS", "PAPI_TOT_CYC"},
    {"double_flops_per_cycle", "PAPI_DP_OPS", "PAPI_TOT_CYC"},
    {"branch_miss_rate", "branch-misses", "branch@(es|-instructions)"},
    {"branch_miss_rate", "PAPI_BR_MSP", "PAPI_BR_CN"},
    {"branch_miss_rate", "PAPI_BR_MSP", "PAPI_BR_INS"},
    {"cache_miss_rate", "cache-misses", "cache-references"},
    {"l1_data_miss_rate", "L1-dcache-load-misses", "L1-dcache-loads"},
    {"l1_data_miss_rate", "PAPI_L1_DCM", "PAPI_L1_DCA"},
    {"l1_instruction_miss_rate", "L1-icache-load-misses", "L1-icache-loads"},
    {"l2_miss_rate", "PAPI_L2_TCM", "PAPI_L2_TCA"},
    {"l3_miss_rate", "PAPI_L3_TCM", "PAPI_L3_TCA"},
    {"last_level_miss_rate", "LLC-load-misses", "LLC-loads"},
    {"data_tlb_miss_rate", "dTLB-load-misses", "dTLB-loads"},
    {"instruction_tlb_miss_rate", "iTLB-load-misses", "iTLB-loads"},
};

bool sonde_counter_rows_open(struct sonde_counter_rows *rows, const struct sonde_request *request,
                             struct sonde_error *error)
{
    const struct sonde_run *run = request->run;
    *rows = (struct sonde_counter_rows){.request = request,
                                        .counters = sonde_counters_read(request->run, error),
                                        .has_host = sonde_calloc(run->host_count, sizeof(bool))};
    for (size_t i = 0; i < run->rank_count; i++)
        rows->has_host[run->ranks[i].host] |= sonde_request_has(request, run->ranks[i].number);
    return rows->counters;
}

void sonde_counter_rows_free(struct sonde_counter_rows *rows)
{
    sonde_counters_free(rows->counters);
    sonde_map_free(&rows->places);
    sonde_map_free(&rows->numbers);
    free(rows->rows);
    free(rows->has_host);
}

static uint32_t place_number(struct sonde_counter_rows *rows, struct sonde_counter_place place)
{
    return sonde_map_number(&rows->places, sonde_pair(place.rank, place.host),
                            sonde_pair(place.thread, place.path));
}

static void append(struct sonde_counter_rows *rows, struct sonde_counter_row row)
{
    rows->rows = sonde_grow(rows->rows, rows->count, sizeof row);
    rows->rows[rows->count++] = row;
}

struct sonde_counter_row *sonde_counter_row(struct sonde_counter_rows *rows,
                                            struct sonde_counter_place place, uint32_t counter)
{
    uint32_t number = sonde_map_number(&rows->numbers, place_number(rows, place), counter);
    if (number > rows->count)
        append(rows, (struct sonde_counter_row){.place = place, .counter = counter});
    return &rows->rows[number - 1];
}

bool sonde_counter_total_is_selected(const struct sonde_counter_rows *rows,
                                     const struct sonde_counter_total *total)
{
    return total->rank ? sonde_request_has(rows->request, total->rank->number)
                       : rows->has_host[total->host];
}

struct sonde_counter_place sonde_counter_place_of(const struct sonde_request *request,
                                                  const struct sonde_rank *rank, uint32_t thread)
{
    return (struct sonde_counter_place){
        .rank = request->by & (SONDE_BY_RANK | SONDE_BY_THREAD) ? rank->number + 1 : 0,
        .host = request->by ? rank->host + 1 : 0,
        .thread = request->by == SONDE_BY_THREAD ? thread : 0};
}

static void add_total(struct sonde_counter_rows *rows, const struct sonde_counter_total *total)
{
    struct sonde_counter_place place = {.host = rows->request->by ? total->host + 1 : 0};
    if (total->rank)
        place = sonde_counter_place_of(rows->request, total->rank, 0);
    struct sonde_counter_row *row = sonde_counter_row(rows, place, total->counter);
    double value = total->measured ? total->value : NAN;
    row->least = row->parts ? fmin(row->least, value) : value;
    row->most = row->parts ? fmax(row->most, value) : value;
    row->parts++;
    row->sum += value;
    row->sum_of_means += total->mean;
    row->saturated |= total->saturated;
    bool is_gauge = rows->counters->counters[total->counter].flags & SONDE_COUNTER_GAUGE;
    row->value = is_gauge && !isnan(row->sum) ? row->most : row->sum;
}

void sonde_counter_rows_add_totals(struct sonde_counter_rows *rows)
{
    for (size_t i = 0; i < rows->counters->total_count; i++) {
        if (sonde_counter_total_is_selected(rows, &rows->counters->totals[i]))
            add_total(rows, &rows->counters->totals[i]);
    }
}

/* The analysis keeps one copy of each text, so their addresses can be compared. */
static uint32_t find_partner(const struct sonde_counters *counters,
                             const struct sonde_run_counter *above, const char *pattern)
{
    for (uint32_t id = 1; id < counters->counter_count; id++) {
        const struct sonde_run_counter *below = &counters->counters[id];
        if (below->source == above->source && below->object == above->object &&
            fnmatch(pattern, below->name, FNM_EXTMATCH) == 0)
            return id;
    }
    return 0;
}

static void add_ratio(struct sonde_counter_rows *rows, const struct sonde_ratio *ratio,
                      uint32_t above, uint32_t below)
{
    for (size_t i = 0, count = rows->count; i < count; i++) {
        const struct sonde_counter_row base = rows->rows[i];
        if (base.counter != below || base.ratio)
            continue;
        uint64_t number = sonde_map_get(&rows->numbers, place_number(rows, base.place), above);
        if (!number && !base.place.path)
            continue;
        struct sonde_counter_row top =
            number ? rows->rows[number - 1] : (struct sonde_counter_row){0};
        append(rows, (struct sonde_counter_row){.place = base.place,
                                                .counter = above,
                                                .ratio = ratio,
                                                .sampled = base.sampled || top.sampled,
                                                .value = top.value / base.value,
                                                .inclusive = top.inclusive / base.inclusive});
    }
}

static void add_ratios(struct sonde_counter_rows *rows, uint32_t above)
{
    const struct sonde_run_counter *counter = &rows->counters->counters[above];
    const char *last = "";
    for (const struct sonde_ratio *ratio = ratios; ratio < ratios + SONDE_COUNT_OF(ratios);
         ratio++) {
        if (strcmp(ratio->name, last) == 0 || strcmp(ratio->above, counter->name) != 0)
            continue;
        uint32_t below = find_partner(rows->counters, counter, ratio->below);
        if (below) {
            add_ratio(rows, ratio, above, below);
            last = ratio->name;
        }
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct sonde_counter_row *a = left;
    const struct sonde_counter_row *b = right;
    const uint64_t keys[][2] = {
        {(uintptr_t)a->ratio, (uintptr_t)b->ratio},
        {a->counter, b->counter},
        {a->place.rank, b->place.rank},
        {a->place.host, b->place.host},
        {a->place.thread, b->place.thread},
    };
    for (size_t i = 0; i < SONDE_COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return SONDE_COMPARE(keys[i][0], keys[i][1]);
    }
    int order = SONDE_COMPARE(fmax(b->value, -INFINITY), fmax(a->value, -INFINITY));
    return order ? order : SONDE_COMPARE(a->place.path, b->place.path);
}

void sonde_counter_rows_finish(struct sonde_counter_rows *rows)
{
    for (uint32_t id = 1; id < rows->counters->counter_count; id++)
        add_ratios(rows, id);
    if (rows->count)
        qsort(rows->rows, rows->count, sizeof *rows->rows, compare_rows);
}

void sonde_counter_columns(struct sonde_table *table, unsigned by)
{
    static const struct sonde_column rank = {"rank", "rank", SONDE_ID, false};
    static const struct sonde_column thread = {"thread", "thread", SONDE_ID, false};
    static const struct sonde_column columns[] = {
        {"source", "source", SONDE_TEXT, false}, {"transport", "transport", SONDE_TEXT, false},
        {"device", "device", SONDE_TEXT, false}, {"object", "of", SONDE_TEXT, false},
        {"name", "counter", SONDE_TEXT, false},  {"unit", NULL, SONDE_TEXT, false},
    };
    if (by & (SONDE_BY_RANK | SONDE_BY_THREAD))
        sonde_table_columns(table, &rank, 1);
    if (by == SONDE_BY_THREAD)
        sonde_table_columns(table, &thread, 1);
    bool tells_hosts = by == SONDE_BY_HOST || table->run->host_count > 1;
    if (by)
        sonde_table_columns(
            table, &(struct sonde_column){"host", tells_hosts ? "host" : NULL, SONDE_TEXT, false},
            1);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
}

void sonde_put_counter(const struct sonde_counter_rows *rows, struct sonde_table *table,
                       unsigned by, const struct sonde_counter_row *row)
{
    const struct sonde_run_counter *counter = &rows->counters->counters[row->counter];
    if (by & (SONDE_BY_RANK | SONDE_BY_THREAD))
        sonde_put_integer(table, row->place.rank - 1)->set = row->place.rank;
    if (by == SONDE_BY_THREAD)
        sonde_put_integer(table, row->place.thread)->set = row->place.thread != UINT32_MAX;
    if (by)
        sonde_put_text(table, table->run->hosts[row->place.host - 1]);
    sonde_put_text(table, counter->source);
    sonde_put_text(table, counter->transport);
    sonde_put_text(table, counter->device);
    sonde_put_text(table, counter->object);
    sonde_put_text(table, row->ratio ? row->ratio->name : counter->name);
    sonde_put_text(table, row->ratio ? "ratio" : counter->unit);
}

struct sonde_reading sonde_read_amount(const struct sonde_run_counter *counter, double amount)
{
    bool is_count = strcmp(counter->unit, "count") == 0 || strcmp(counter->unit, "#") == 0;
    bool fits = amount >= 0 && amount < 0x1p63;
    if (fits && strcmp(counter->unit, "B") == 0)
        return sonde_read_bytes((uint64_t)round(amount));
    if (fits && amount < 1e9 && strcmp(counter->unit, "s") == 0)
        return sonde_read_seconds(amount);
    struct sonde_reading number;
    if (fits && (amount >= 1000 || (counter->whole && amount == floor(amount))))
        number = sonde_read_count((uint64_t)round(amount));
    else
        (void)snprintf(number.text, sizeof number.text, "%.4g", amount);
    size_t used = strlen(number.text);
    if (!is_count)
        (void)snprintf(number.text + used, sizeof number.text - used, " %s", counter->unit);
    return number;
}

void sonde_amount_column(const struct sonde_request *request, struct sonde_table *table,
                         const char *name, const char *title, bool optional)
{
    enum sonde_type type = request->for_text ? SONDE_AMOUNT : SONDE_REAL;
    sonde_table_columns(table, &(struct sonde_column){name, title, type, optional}, 1);
}

void sonde_put_amount(const struct sonde_counter_rows *rows, struct sonde_table *table,
                      const struct sonde_counter_row *row, double amount)
{
    static const struct sonde_run_counter plain = {.unit = "count"};
    const struct sonde_run_counter *counter = &rows->counters->counters[row->counter];
    if (!rows->request->for_text || !isfinite(amount)) {
        sonde_put_real(table, amount);
        return;
    }
    const char *mark = row->sampled || (counter->flags & SONDE_COUNTER_ESTIMATED) ? "~" : "";
    sonde_put_owned(table,
                    sonde_format("%s%s", row->saturated ? ">= " : mark,
                                 sonde_read_amount(row->ratio ? &plain : counter, amount).text));
}
