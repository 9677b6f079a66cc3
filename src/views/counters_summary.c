/* What the summary says of counters: memory, CPU use, energy, and the network and its troubles. */
#include "views/counters.h"

#include "views/counters_rows.h"

#include <math.h>
#include <string.h>

enum {
    MOST_TROUBLES = 6,
    MOST_DEVICES = 4
};

static const struct sonde_counter_row unknown = {.value = NAN, .sum = NAN};

static bool collect(struct sonde_counter_rows *rows, const struct sonde_summary *summary,
                    struct sonde_error *error)
{
    if (!sonde_counter_rows_open(rows, summary->request, error))
        return false;
    sonde_counter_rows_add_totals(rows);
    return true;
}

static const struct sonde_run_counter *counter_of(const struct sonde_counter_rows *rows,
                                                  const struct sonde_counter_row *row)
{
    return &rows->counters->counters[row->counter];
}

static bool is_named(const struct sonde_run_counter *counter, const char *source, const char *name)
{
    return !counter->object && strcmp(counter->source, source) == 0 &&
           strcmp(counter->name, name) == 0;
}

static const struct sonde_counter_row *find(const struct sonde_counter_rows *rows,
                                            const char *source, const char *device,
                                            const char *name)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct sonde_run_counter *counter = counter_of(rows, &rows->rows[i]);
        if (counter->device == device && is_named(counter, source, name))
            return &rows->rows[i];
    }
    return &unknown;
}

/* The kernel's peak is exact, but it knows of no pause or reset. */
static const struct sonde_counter_row *peak_memory(const struct sonde_counter_rows *rows)
{
    return find(rows, "process", NULL, "peak_memory");
}

static double cores_per_rank(const struct sonde_counter_rows *rows,
                             const struct sonde_summary *summary)
{
    return find(rows, "process", NULL, "cpu_time")->value / summary->sum.wall;
}

static void print_resources(const struct sonde_counter_rows *rows,
                            const struct sonde_summary *summary, const struct sonde_page *page)
{
    const struct sonde_counter_row *peak = peak_memory(rows);
    double cores = cores_per_rank(rows, summary);
    if (isnan(peak->value))
        return;
    const struct sonde_run_counter *memory = counter_of(rows, peak);
    char mean[64] = "";
    char use[64] = "";
    if (summary->ranks > 1)
        (void)snprintf(mean, sizeof mean, " on one rank, %s on average",
                       sonde_read_amount(memory, peak->sum / peak->parts).text);
    if (cores < 1e6)
        (void)snprintf(use, sizeof use, "; CPU use %.2f cores%s", cores,
                       summary->ranks > 1 ? " per rank" : "");
    fputc('\n', page->out);
    sonde_page_line(page, SONDE_PLAIN, "Peak memory %s%s%s",
                    sonde_read_amount(memory, peak->value).text, mean, use);
}

static void print_energy(const struct sonde_counter_rows *rows, const struct sonde_page *page)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct sonde_run_counter *counter = counter_of(rows, &rows->rows[i]);
        if (is_named(counter, "rapl", "energy") && counter->device && rows->rows[i].value > 0)
            sonde_page_line(page, SONDE_PLAIN, "Energy of %s: %s", counter->device,
                            sonde_read_amount(counter, rows->rows[i].value).text);
    }
}

static bool print_traffic(const struct sonde_counter_rows *rows, const struct sonde_page *page,
                          const struct sonde_counter_row *sent, bool is_first)
{
    const struct sonde_run_counter *counter = counter_of(rows, sent);
    bool is_port = is_named(counter, "nic", "port_xmit_data");
    if (!counter->device || (!is_port && !is_named(counter, "nic", "tx_bytes")))
        return false;
    const struct sonde_counter_row *received =
        find(rows, "nic", counter->device, is_port ? "port_rcv_data" : "rx_bytes");
    if (!(sent->value + received->value > 0))
        return false;
    if (is_first)
        sonde_print_title(page, "Network traffic of the hosts, other programs' included");
    sonde_page_line(
        page, SONDE_PLAIN, "  %s: %s%s sent, %s%s received", counter->device,
        sent->saturated ? "at least " : "", sonde_read_amount(counter, sent->value).text,
        received->saturated ? "at least " : "", sonde_read_amount(counter, received->value).text);
    return true;
}

static void print_troubles(const struct sonde_counter_rows *rows, const struct sonde_page *page)
{
    size_t count = 0;
    for (size_t i = 0; i < rows->counters->total_count; i++) {
        const struct sonde_counter_total *total = &rows->counters->totals[i];
        const struct sonde_run_counter *counter = &rows->counters->counters[total->counter];
        if (!(counter->flags & SONDE_COUNTER_TROUBLE) || !total->measured || total->value <= 0 ||
            !sonde_counter_total_is_selected(rows, total))
            continue;
        if (!count)
            sonde_print_title(page, "Network errors, drops and pauses during the run");
        if (count++ < MOST_TROUBLES)
            sonde_page_line(page, SONDE_ALERT, "  %s of %s on %s rose by %s%s", counter->name,
                            counter->device ? counter->device : counter->source,
                            rows->request->run->hosts[total->host],
                            total->saturated ? "at least " : "",
                            sonde_read_amount(counter, total->value).text);
    }
    if (count > MOST_TROUBLES)
        sonde_page_line(page, SONDE_FAINT, "  and %zu more; see --view counters --by host",
                        count - MOST_TROUBLES);
}

static void print_pointer(const struct sonde_counter_rows *rows, const struct sonde_page *page)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (!(counter_of(rows, &rows->rows[i])->flags & SONDE_COUNTER_BUILT_IN) &&
            !isnan(rows->rows[i].value)) {
            sonde_page_line(page, SONDE_FAINT, "  --view counters shows all counters");
            return;
        }
    }
}

bool sonde_print_counters(const struct sonde_summary *summary, const struct sonde_page *page,
                          struct sonde_error *error)
{
    struct sonde_counter_rows rows;
    bool read = collect(&rows, summary, error);
    if (read) {
        print_resources(&rows, summary, page);
        print_energy(&rows, page);
        for (size_t i = 0, shown = 0; i < rows.count && shown < MOST_DEVICES; i++)
            shown += print_traffic(&rows, page, &rows.rows[i], !shown);
        print_troubles(&rows, page);
        print_pointer(&rows, page);
    }
    sonde_counter_rows_free(&rows);
    return read;
}

void sonde_add_counter_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    struct sonde_counter_rows rows;
    struct sonde_error error;
    if (!collect(&rows, summary, &error))
        sonde_run_warn(summary->request->run, "%s", error.text);
    sonde_add_real_field(table, "peak_memory_bytes", peak_memory(&rows)->value);
    sonde_add_real_field(table, "cpu_s", find(&rows, "process", NULL, "cpu_time")->value);
    sonde_add_real_field(table, "cores_per_rank", cores_per_rank(&rows, summary));
    sonde_counter_rows_free(&rows);
}
