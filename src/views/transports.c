/* The section of the summary that says which of UCX's transports carried the data. */
#include "views/transports.h"

#include "analysis/ucx.h"
#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 8
};

/* What the selected ranks started on one transport and device. */
struct traffic {
    const char *transport, *device;
    uint64_t messages, bytes, zero_copy_bytes;
};

struct traffic_list {
    struct traffic *items;
    size_t count;
};

static struct traffic *traffic_of(struct traffic_list *list,
                                  const struct sonde_run_counter *counter)
{
    const char *device = counter->device ? counter->device : "";
    for (size_t i = 0; i < list->count; i++) {
        struct traffic *item = &list->items[i];
        if (strcmp(item->transport, counter->transport) == 0 && strcmp(item->device, device) == 0)
            return item;
    }
    list->items = sonde_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count] = (struct traffic){.transport = counter->transport, .device = device};
    return &list->items[list->count++];
}

static int by_falling_bytes(const void *left, const void *right)
{
    const struct traffic *a = left;
    const struct traffic *b = right;
    int order = SONDE_COMPARE(b->bytes, a->bytes);
    order = order ? order : strcmp(a->transport, b->transport);
    return order ? order : strcmp(a->device, b->device);
}

/* Arrivals are left out, or each message would count at both of its ends. */
static struct traffic_list collect(const struct sonde_request *request,
                                   const struct sonde_counters *counters)
{
    struct traffic_list list = {0};
    for (size_t i = 0; i < counters->total_count; i++) {
        const struct sonde_counter_total *total = &counters->totals[i];
        const struct sonde_run_counter *counter = &counters->counters[total->counter];
        enum sonde_ucx_counter kind = sonde_ucx_counter_kind(counter);
        if (kind >= SONDE_UCX_RX_AM || !total->rank || !total->measured ||
            !(total->value > 0 && total->value < 0x1p63) ||
            !sonde_request_has(request, total->rank->number))
            continue;
        struct traffic *traffic = traffic_of(&list, counter);
        uint64_t value = (uint64_t)total->value;
        *(kind <= SONDE_UCX_BYTES_ZCOPY ? &traffic->bytes : &traffic->messages) += value;
        traffic->zero_copy_bytes += kind == SONDE_UCX_BYTES_ZCOPY ? value : 0;
    }
    if (list.items)
        qsort(list.items, list.count, sizeof *list.items, by_falling_bytes);
    return list;
}

static void print_list(const struct sonde_run *run, const struct traffic_list *list,
                       const struct sonde_page *page)
{
    static const struct sonde_column columns[] = {
        {"transport", "transport", SONDE_TEXT, false},   {"device", "device", SONDE_TEXT, false},
        {"messages", "messages", SONDE_COUNT, false},    {"bytes", "bytes", SONDE_BYTES, false},
        {"bytes_zcopy", "zero-copy", SONDE_BYTES, true},
    };
    bool has_messages = sonde_ucx_keeps(run, SONDE_UCX_TAG);
    bool has_bytes = sonde_ucx_keeps(run, SONDE_UCX_BYTES_ZCOPY);
    struct sonde_table table = {.run = run};
    sonde_table_columns(&table, columns, SONDE_COUNT_OF(columns));
    for (size_t i = 0; i < list->count && i < MOST_ROWS; i++) {
        const struct traffic *traffic = &list->items[i];
        sonde_put_text(&table, traffic->transport);
        sonde_put_text(&table, traffic->device);
        sonde_put_integer(&table, traffic->messages)->set = has_messages;
        sonde_put_integer(&table, traffic->bytes)->set = has_bytes;
        sonde_put_integer(&table, traffic->zero_copy_bytes)->set = has_bytes;
    }
    sonde_render_text(&table, page);
    sonde_table_free(&table);
    if (list->count > MOST_ROWS)
        sonde_page_line(page, SONDE_FAINT, "  and %zu more; see --view counters",
                        list->count - MOST_ROWS);
}

/* Sets `counters`, into which the list points, unless UCX was not used. */
static bool read_traffic(const struct sonde_request *request, struct sonde_counters **counters,
                         struct traffic_list *list, struct sonde_error *error)
{
    if (!sonde_ucx_warn(request->run, error))
        return false;
    if (!sonde_ucx_version(request->run))
        return true;
    *counters = sonde_counters_read(request->run, error);
    if (*counters)
        *list = collect(request, *counters);
    return *counters;
}

bool sonde_print_transports(const struct sonde_summary *summary, const struct sonde_page *page,
                            struct sonde_error *error)
{
    const struct sonde_run *run = summary->request->run;
    struct sonde_counters *counters = NULL;
    struct traffic_list list = {0};
    bool read = read_traffic(summary->request, &counters, &list, error);
    if (!counters)
        return read;
    char *title = sonde_format("Transports of UCX %s", sonde_ucx_version(run));
    sonde_print_title(page, title);
    if (list.count)
        print_list(run, &list, page);
    else
        sonde_page_line(page, SONDE_PLAIN, "  No traffic was recorded.");
    free(title);
    free(list.items);
    sonde_counters_free(counters);
    return true;
}

void sonde_add_transport_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    struct sonde_run *run = summary->request->run;
    struct sonde_counters *counters = NULL;
    struct traffic_list list = {0};
    struct sonde_error error;
    if (!read_traffic(summary->request, &counters, &list, &error))
        sonde_run_warn(run, "UCX's transports are unknown: %s", error.text);
    char *names = NULL;
    for (size_t i = 0; i < list.count; i++)
        sonde_join(&names, " ",
                   sonde_format("%s/%s", list.items[i].transport, list.items[i].device));
    sonde_put_text(sonde_add_field(table, "ucx_version", SONDE_TEXT), sonde_ucx_version(run));
    sonde_put_owned(sonde_add_field(table, "ucx_transports", SONDE_TEXT), names);
    free(list.items);
    if (counters)
        sonde_counters_free(counters);
}
