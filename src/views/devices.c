/* The view devices, and the summary's section. */
#include "views/devices.h"

#include "analysis/devices.h"

#include <math.h>

/* Sums over the selected ranks. A time is NAN if it was not measured. */
struct usage {
    size_t devices; /* that did timed work, counted for each process */
    double busy, kernels, transfers, waiting;
    uint64_t transfer_bytes;
};

static double plus(double sum, double time)
{
    if (isnan(time))
        return sum;
    return isnan(sum) ? time : sum + time;
}

static void add_process(struct usage *usage, const struct sonde_process_devices *own)
{
    for (size_t i = 1; i < own->device_count; i++) {
        usage->devices += own->devices[i].busy > 0;
        usage->busy = plus(usage->busy, own->devices[i].busy > 0 ? own->devices[i].busy : NAN);
    }
    usage->kernels = plus(usage->kernels, own->kernels);
    usage->transfers = plus(usage->transfers, own->transfers);
    usage->waiting = plus(usage->waiting, own->waiting);
    usage->transfer_bytes += own->transfer_bytes;
}

static bool measure(const struct sonde_request *request, struct usage *usage,
                    struct sonde_error *error)
{
    *usage = (struct usage){.busy = NAN, .kernels = NAN, .transfers = NAN, .waiting = NAN};
    struct sonde_devices devices;
    bool read = sonde_devices_read(request->run, &devices, error);
    for (size_t i = 0; read && i < devices.count; i++) {
        if (sonde_request_has(request, devices.processes[i].process->rank->number))
            add_process(usage, &devices.processes[i]);
    }
    sonde_devices_free(&devices);
    return read;
}

void sonde_add_device_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    struct usage usage;
    struct sonde_error error;
    if (!measure(summary->request, &usage, &error))
        sonde_run_warn(summary->request->run, "%s", error.text);
    sonde_add_real_field(table, "device_busy_s", usage.busy);
    sonde_add_real_field(table, "device_kernel_s", usage.kernels);
    sonde_add_real_field(table, "device_transfer_s", usage.transfers);
    sonde_put_integer(sonde_add_field(table, "device_transfer_bytes", SONDE_BYTES),
                      usage.transfer_bytes)
        ->set = usage.transfer_bytes || usage.devices;
    sonde_add_real_field(table, "device_wait_s", usage.waiting);
}

/* Unlike a bar, it is there however small the time. */
static void print_time(const struct sonde_summary *summary, const struct sonde_page *page,
                       const char *label, double time)
{
    if (isnan(time))
        return;
    sonde_page_line(page, SONDE_PLAIN, "  %-26s %8s %5.1f%%", label, sonde_read_seconds(time).text,
                    100 * time * (double)summary->ranks / summary->sum.wall);
}

bool sonde_print_devices(const struct sonde_summary *summary, const struct sonde_page *page,
                         struct sonde_error *error)
{
    struct usage usage;
    if (!measure(summary->request, &usage, error))
        return false;
    if (!usage.devices && !usage.transfer_bytes && !(usage.waiting > 0))
        return true;
    double devices = usage.devices ? (double)usage.devices : (double)summary->ranks;
    sonde_print_title(page, summary->ranks > 1 || usage.devices > 1
                                ? "Accelerators: one rank's use of one device, on average"
                                : "Accelerator");
    print_time(summary, page, "Device busy", usage.busy / devices);
    print_time(summary, page, "  kernels", usage.kernels / devices);
    print_time(summary, page, "  transfers", usage.transfers / devices);
    print_time(summary, page, "Host waiting for a device", usage.waiting / (double)summary->ranks);
    if (plus(usage.kernels, usage.transfers) > 1.01 * usage.busy)
        sonde_page_line(page, SONDE_FAINT, "  Streams overlapped, so the parts exceed busy time.");
    if (usage.transfer_bytes)
        sonde_page_line(page, SONDE_FAINT, "  %s were transferred in all; see --view kernels",
                        sonde_read_bytes(usage.transfer_bytes).text);
    return true;
}

static void put_devices(struct sonde_table *table, const struct sonde_process_devices *own)
{
    const struct sonde_rank *rank = own->process->rank;
    for (size_t i = 1; i < own->device_count; i++) {
        const struct sonde_device *device = &own->devices[i];
        double busy = device->busy > 0 ? device->busy : NAN;
        sonde_put_integer(table, rank->number);
        sonde_put_text(table, sonde_device_model_name(device->model));
        sonde_put_integer(table, device->number);
        sonde_put_text(table, device->name);
        sonde_put_integer(table, device->stream_count);
        sonde_put_real(table, busy)->estimated = device->estimated;
        sonde_put_real(table, rank->times.wall > 0 ? busy / rank->times.wall : NAN);
        sonde_put_text(table, device->unique_id);
        sonde_put_text(table, own->process->host);
        sonde_put_integer(table, device->estimated);
    }
}

bool sonde_build_devices(const struct sonde_request *request, struct sonde_table *table,
                         struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"rank", "rank", SONDE_ID, false},           {"model", "model", SONDE_TEXT, false},
        {"number", "device", SONDE_ID, false},       {"device", "name", SONDE_TEXT, false},
        {"streams", "streams", SONDE_COUNT, false},  {"busy_s", "busy", SONDE_SECONDS, false},
        {"busy_share", "share", SONDE_SHARE, false}, {"device_id", "unique id", SONDE_TEXT, true},
        {"host", "host", SONDE_TEXT, true},          {"estimated", NULL, SONDE_BOOL, false}};
    struct sonde_devices devices;
    bool read = sonde_devices_read(request->run, &devices, error);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    for (size_t i = 0; read && i < devices.count; i++) {
        if (sonde_request_has(request, devices.processes[i].process->rank->number))
            put_devices(table, &devices.processes[i]);
    }
    sonde_devices_free(&devices);
    return read;
}
