#include "export/otf2/archive.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum {
    MACHINE = 0 /* the root of the system tree; the hosts follow */
};

static OTF2_StringRef text(struct sonde_otf2 *otf2, const char *words)
{
    return sonde_otf2_string(otf2, "%s", words);
}

static void define_clock(struct sonde_otf2 *otf2)
{
    uint64_t first = (uint64_t)(otf2->first_time < INT64_MAX ? otf2->first_time : 0);
    OTF2_GlobalDefWriter_WriteClockProperties(otf2->definitions, 1000000000, first,
                                              (uint64_t)otf2->last_time - first + 1,
                                              sonde_replay_origin(otf2->timeline.replay) + first);
}

static void define_template(struct sonde_otf2 *otf2, OTF2_Paradigm paradigm,
                            OTF2_ParadigmProperty property, const char *pattern)
{
    OTF2_GlobalDefWriter_WriteParadigmProperty(
        otf2->definitions, paradigm, property, OTF2_TYPE_STRING,
        (OTF2_AttributeValue){.stringRef = text(otf2, pattern)});
}

static bool uses_paradigm(const struct sonde_otf2 *otf2, OTF2_Paradigm paradigm)
{
    for (size_t id = 1; id < otf2->timeline.run->function_count; id++) {
        if (otf2->calls[id].paradigm == paradigm)
            return true;
    }
    return false;
}

static void define_rare_paradigms(struct sonde_otf2 *otf2)
{
    if (uses_paradigm(otf2, OTF2_PARADIGM_SHMEM))
        OTF2_GlobalDefWriter_WriteParadigm(otf2->definitions, OTF2_PARADIGM_SHMEM,
                                           text(otf2, "SHMEM"), OTF2_PARADIGM_CLASS_PROCESS);
    for (unsigned model = 1; model < SONDE_MODEL_COUNT; model++) {
        OTF2_Paradigm paradigm = sonde_otf2_model_paradigm(model);
        if (paradigm != OTF2_PARADIGM_OPENMP && uses_paradigm(otf2, paradigm))
            OTF2_GlobalDefWriter_WriteParadigm(otf2->definitions, paradigm,
                                               text(otf2, sonde_device_model_name(model)),
                                               OTF2_PARADIGM_CLASS_ACCELERATOR);
    }
}

static void define_paradigms(struct sonde_otf2 *otf2)
{
    OTF2_GlobalDefWriter *out = otf2->definitions;
    OTF2_GlobalDefWriter_WriteParadigm(out, OTF2_PARADIGM_MPI, text(otf2, "MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    define_template(otf2, OTF2_PARADIGM_MPI, OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE,
                    "Comm ${id}");
    define_template(otf2, OTF2_PARADIGM_MPI, OTF2_PARADIGM_PROPERTY_RMA_WIN_NAME_TEMPLATE,
                    "Win ${id}");
    OTF2_GlobalDefWriter_WriteParadigm(out, OTF2_PARADIGM_OPENMP, text(otf2, "OpenMP"),
                                       OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    define_template(otf2, OTF2_PARADIGM_OPENMP, OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE,
                    "Thread team ${id}");
    OTF2_GlobalDefWriter_WriteParadigm(out, OTF2_PARADIGM_PTHREAD, text(otf2, "Pthread"),
                                       OTF2_PARADIGM_CLASS_THREAD_CREATE_WAIT);
}

static void define_system_node(struct sonde_otf2 *otf2, OTF2_SystemTreeNodeRef id, const char *name)
{
    bool is_root = id == MACHINE;
    OTF2_StringRef named = text(otf2, name);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(otf2->definitions, id, named,
                                             text(otf2, is_root ? "machine" : "node"),
                                             is_root ? OTF2_UNDEFINED_SYSTEM_TREE_NODE : MACHINE);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(otf2->definitions, id,
                                                   is_root ? OTF2_SYSTEM_TREE_DOMAIN_MACHINE
                                                           : OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
}

static void define_rank(struct sonde_otf2 *otf2, uint32_t number)
{
    const struct sonde_run *run = otf2->timeline.run;
    const struct sonde_rank *rank = sonde_run_rank(run, number);
    OTF2_GlobalDefWriter_WriteLocationGroup(
        otf2->definitions, number,
        sonde_otf2_string(otf2, run->uses_mpi ? "MPI Rank %u" : "Process %u", number),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, rank ? MACHINE + 1 + rank->host : MACHINE,
        OTF2_UNDEFINED_LOCATION_GROUP);
    const struct sonde_otf2_location *locations = &otf2->locations[otf2->first_location[number]];
    uint32_t threads = sonde_otf2_thread_count(otf2, number);
    for (uint32_t thread = 0; thread < threads; thread++) {
        OTF2_StringRef name =
            thread ? sonde_otf2_string(otf2, "Thread %u", thread) : text(otf2, "Master thread");
        OTF2_GlobalDefWriter_WriteLocation(
            otf2->definitions, sonde_otf2_location_id(number, thread), name,
            OTF2_LOCATION_TYPE_CPU_THREAD, locations[thread].event_count, number);
    }
    if (locations[threads].is_closed)
        OTF2_GlobalDefWriter_WriteLocation(
            otf2->definitions, sonde_otf2_location_id(number, threads), text(otf2, "Counters"),
            OTF2_LOCATION_TYPE_METRIC, locations[threads].event_count, number);
}

static void define_system(struct sonde_otf2 *otf2)
{
    const struct sonde_run *run = otf2->timeline.run;
    define_system_node(otf2, MACHINE, "Linux");
    for (uint32_t host = 0; host < run->host_count; host++)
        define_system_node(otf2, MACHINE + 1 + host, run->hosts[host]);
    for (uint32_t number = 0; number < run->size; number++)
        define_rank(otf2, number);
    sonde_otf2_define_devices(otf2, MACHINE + 1);
}

/* Where a function begins is not known, so its lines are the first and last that were seen. */
struct source {
    uint32_t node;
    uint32_t first_line, last_line;
};

static struct source *find_sources(const struct sonde_run *run)
{
    struct source *sources = sonde_calloc(run->function_count + 1, sizeof *sources);
    for (uint32_t id = 1; id < run->node_count; id++) {
        const struct sonde_location *location = &run->nodes[id].location;
        struct source *source = &sources[run->nodes[id].function];
        const char *file = run->nodes[source->node].location.file;
        if (!file) {
            *source = (struct source){id, location->line, location->line};
        } else if (location->file && location->line && strcmp(location->file, file) == 0) {
            if (location->line < source->first_line)
                source->first_line = location->line;
            if (location->line > source->last_line)
                source->last_line = location->line;
        }
    }
    return sources;
}

static void define_function(struct sonde_otf2 *otf2, uint32_t id, struct source source)
{
    const struct sonde_function *function = &otf2->timeline.run->functions[id];
    const struct sonde_location *location = &otf2->timeline.run->nodes[source.node].location;
    OTF2_Paradigm paradigm = otf2->calls[id].paradigm;
    OTF2_StringRef name = text(otf2, function->name);
    OTF2_StringRef linked = location->linkage_name ? text(otf2, location->linkage_name) : name;
    OTF2_StringRef about =
        text(otf2, paradigm == OTF2_PARADIGM_SAMPLING ? "inferred from call paths" : "");
    const char *file = paradigm == OTF2_PARADIGM_MPI ? "MPI" : location->file;
    OTF2_GlobalDefWriter_WriteRegion(otf2->definitions, id - 1, name, linked, about,
                                     otf2->calls[id].role, paradigm, OTF2_REGION_FLAG_NONE,
                                     file ? text(otf2, file) : OTF2_UNDEFINED_STRING,
                                     source.first_line, source.last_line);
}

static void define_polls(struct sonde_otf2 *otf2, OTF2_RegionRef id, uint32_t node)
{
    char *label =
        sonde_slice_name(otf2->timeline.run, (struct sonde_slice){SONDE_SLICE_POLLS, node, 0});
    OTF2_StringRef name = text(otf2, label);
    OTF2_GlobalDefWriter_WriteRegion(
        otf2->definitions, id, name, name,
        text(otf2, "calls in a row that completed nothing, and the time between them"),
        OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_MEASUREMENT_SYSTEM, OTF2_REGION_FLAG_NONE,
        OTF2_UNDEFINED_STRING, 0, 0);
    free(label);
}

static void define_regions(struct sonde_otf2 *otf2)
{
    const struct sonde_run *run = otf2->timeline.run;
    struct source *sources = find_sources(run);
    for (uint32_t id = 1; id < run->function_count; id++)
        define_function(otf2, id, sources[id]);
    for (uint32_t i = 0; i < otf2->polls.count; i++)
        define_polls(otf2, (uint32_t)run->function_count - 1 + i,
                     sources[otf2->polls.keys[i].a].node);
    free(sources);
    for (uint32_t id = 1; id < run->path_count; id++) {
        const struct sonde_path *path = &run->paths[id];
        OTF2_GlobalDefWriter_WriteCallpath(
            otf2->definitions, id - 1, path->parent ? path->parent - 1 : OTF2_UNDEFINED_CALLPATH,
            path->function - 1);
    }
}

static void define_attributes(struct sonde_otf2 *otf2)
{
    for (uint32_t id = 0; id < otf2->call_sites.count; id++) {
        const struct sonde_location *location =
            &otf2->timeline.run->nodes[otf2->call_sites.keys[id].a].location;
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(otf2->definitions, id,
                                                     text(otf2, location->file), location->line);
    }
    OTF2_StringRef name = text(otf2, "SOURCE_CODE_LOCATION");
    OTF2_GlobalDefWriter_WriteAttribute(otf2->definitions, SONDE_OTF2_CALL_SITE, name,
                                        text(otf2, "Where it was called"),
                                        OTF2_TYPE_SOURCE_CODE_LOCATION);
    name = text(otf2, "Calls");
    OTF2_GlobalDefWriter_WriteAttribute(otf2->definitions, SONDE_OTF2_POLLS, name,
                                        text(otf2, "The number of polls"), OTF2_TYPE_UINT64);
    if (!otf2->timeline.devices.count)
        return;
    name = text(otf2, "Launch");
    OTF2_GlobalDefWriter_WriteAttribute(
        otf2->definitions, SONDE_OTF2_LAUNCH, name,
        text(otf2, "Equal in a call and in the work that it gave to a device"), OTF2_TYPE_UINT64);
    name = text(otf2, "Bytes");
    OTF2_GlobalDefWriter_WriteAttribute(otf2->definitions, SONDE_OTF2_BYTES, name,
                                        text(otf2, "The size of a transfer"), OTF2_TYPE_UINT64);
}

static void define_parameters(struct sonde_otf2 *otf2)
{
    static const char *const names[] = {
        [SONDE_OTF2_ALLOCATED] = "Bytes allocated", [SONDE_OTF2_FREED] = "Bytes freed"};
    for (uint32_t id = 0; otf2->has_blocks && id < SONDE_COUNT_OF(names); id++)
        OTF2_GlobalDefWriter_WriteParameter(otf2->definitions, id, text(otf2, names[id]),
                                            OTF2_PARAMETER_TYPE_UINT64);
}

static void define_counter(struct sonde_otf2 *otf2, OTF2_MetricMemberRef id,
                           const struct sonde_run_counter *counter)
{
    char *label = sonde_counter_label(counter);
    OTF2_StringRef name = text(otf2, label);
    OTF2_GlobalDefWriter_WriteMetricMember(
        otf2->definitions, id, name, name, OTF2_METRIC_TYPE_OTHER,
        counter->flags & SONDE_COUNTER_GAUGE ? OTF2_METRIC_ABSOLUTE_POINT
                                             : OTF2_METRIC_ACCUMULATED_START,
        OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, text(otf2, counter->unit));
    OTF2_GlobalDefWriter_WriteMetricClass(otf2->definitions, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_ABSTRACT);
    free(label);
}

static void define_metrics(struct sonde_otf2 *otf2)
{
    const struct sonde_counters *counters = otf2->timeline.counters;
    for (uint32_t id = 1; id < counters->counter_count; id++)
        define_counter(otf2, id - 1, &counters->counters[id]);
    for (uint32_t i = 0; i < otf2->metrics.count; i++) {
        uint32_t rank = (uint32_t)(otf2->metrics.keys[i].b >> 32);
        uint32_t counter = (uint32_t)otf2->metrics.keys[i].b;
        bool of_host = counters->counters[counter].scope == SONDE_SCOPE_HOST;
        OTF2_GlobalDefWriter_WriteMetricInstance(
            otf2->definitions, (uint32_t)counters->counter_count - 1 + i, counter - 1,
            sonde_otf2_location_id(rank, sonde_otf2_thread_count(otf2, rank)),
            of_host ? OTF2_SCOPE_SYSTEM_TREE_NODE : OTF2_SCOPE_LOCATION_GROUP,
            of_host ? MACHINE + 1 + sonde_run_rank(otf2->timeline.run, rank)->host : rank);
    }
}

void sonde_otf2_define(struct sonde_otf2 *otf2)
{
    define_clock(otf2);
    define_paradigms(otf2);
    define_rare_paradigms(otf2);
    define_system(otf2);
    define_regions(otf2);
    define_attributes(otf2);
    define_parameters(otf2);
    sonde_otf2_define_comms(otf2);
    define_metrics(otf2);
    sonde_otf2_define_io(otf2, MACHINE);
}
