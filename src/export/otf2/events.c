#include "export/otf2/archive.h"

/* A function's region is its id less 1. Those for runs of polls follow. */
static OTF2_RegionRef region_of(struct sonde_otf2 *otf2, struct sonde_slice slice)
{
    const struct sonde_run *run = otf2->timeline.run;
    if (slice.kind != SONDE_SLICE_POLLS)
        return run->nodes[slice.node].function - 1;
    return (uint32_t)run->function_count - 1 +
           sonde_otf2_number(&otf2->polls, run->nodes[slice.node].function, 0);
}

static OTF2_EvtWriter *writer_of(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                                 int64_t time)
{
    return sonde_otf2_writer(otf2, lane->rank, lane->thread, time);
}

static bool is_main_thread(const struct sonde_lane *lane)
{
    return lane->thread == lane->process->first_thread;
}

static void start(void *context, const struct sonde_lane *lane, int64_t time)
{
    struct sonde_otf2 *otf2 = context;
    if (!is_main_thread(lane))
        return;
    int64_t started =
        sonde_replay_time(otf2->timeline.replay, lane->process, lane->process->header.start_ticks);
    if (started < time)
        time = started > otf2->timeline.from ? started : otf2->timeline.from;
    const char *program = sonde_process_property(lane->process, "program");
    OTF2_EvtWriter_ProgramBegin(writer_of(otf2, lane, time), NULL, (OTF2_TimeStamp)time,
                                sonde_otf2_string(otf2, "%s", program ? program : ""), 0, NULL);
}

static void finish(void *context, const struct sonde_lane *lane, int64_t time)
{
    if (is_main_thread(lane))
        OTF2_EvtWriter_ProgramEnd(writer_of(context, lane, time), NULL, (OTF2_TimeStamp)time,
                                  OTF2_UNDEFINED_INT64);
    sonde_otf2_close_location(context, lane->rank, lane->thread);
}

static void open_slice(void *context, const struct sonde_lane *lane, struct sonde_slice slice,
                       int64_t time)
{
    struct sonde_otf2 *otf2 = context;
    const struct sonde_node *nodes = otf2->timeline.run->nodes;
    uint32_t caller = nodes[slice.node].parent;
    if (nodes[caller].location.file)
        OTF2_AttributeList_AddSourceCodeLocationRef(
            otf2->attributes, SONDE_OTF2_CALL_SITE,
            sonde_otf2_number(&otf2->call_sites, caller, 0));
    if (slice.kind == SONDE_SLICE_POLLS)
        OTF2_AttributeList_AddUint64(otf2->attributes, SONDE_OTF2_POLLS, slice.polls);
    OTF2_EvtWriter_Enter(writer_of(otf2, lane, time), otf2->attributes, (OTF2_TimeStamp)time,
                         region_of(otf2, slice));
}

static void close_slice(void *context, const struct sonde_lane *lane, struct sonde_slice slice,
                        int64_t time)
{
    struct sonde_otf2 *otf2 = context;
    if (slice.kind == SONDE_SLICE_CALL && sonde_otf2_lane(otf2, lane)->sync.type)
        sonde_otf2_rma_synchronise(otf2, lane, slice.node, (OTF2_TimeStamp)time);
    if (slice.kind == SONDE_SLICE_CALL)
        sonde_otf2_io_return(sonde_otf2_lane(otf2, lane), slice.node, (OTF2_TimeStamp)time);
    uint64_t *launch = &sonde_otf2_lane(otf2, lane)->launch;
    if (slice.kind == SONDE_SLICE_CALL && *launch) {
        OTF2_AttributeList_AddUint64(otf2->attributes, SONDE_OTF2_LAUNCH, *launch);
        *launch = 0;
    }
    OTF2_EvtWriter_Leave(writer_of(otf2, lane, time), otf2->attributes, (OTF2_TimeStamp)time,
                         region_of(otf2, slice));
}

static bool has_comm(const struct sonde_otf2 *otf2, uint32_t comm)
{
    return otf2->mpi_comms[comm] != OTF2_UNDEFINED_COMM;
}

static bool is_one_sided(const struct sonde_part *part)
{
    return part->meeting->kind != SONDE_MEETING_MESSAGE &&
           part->meeting->kind != SONDE_MEETING_COLLECTIVE;
}

static void begin(void *context, const struct sonde_lane *lane, const struct sonde_part *part,
                  int64_t time)
{
    if (has_comm(context, part->meeting->comm))
        (is_one_sided(part) ? sonde_otf2_rma_begin : sonde_otf2_mpi_begin)(context, lane, part,
                                                                           (OTF2_TimeStamp)time);
}

static void end(void *context, const struct sonde_lane *lane, const struct sonde_part *part,
                int64_t time)
{
    if (has_comm(context, part->meeting->comm))
        (is_one_sided(part) ? sonde_otf2_rma_end : sonde_otf2_mpi_end)(context, lane, part,
                                                                       (OTF2_TimeStamp)time);
}

static void other(void *context, const struct sonde_lane *lane, const struct sonde_event *event,
                  int64_t from, int64_t to)
{
    struct sonde_otf2 *otf2 = context;
    OTF2_EvtWriter *writer = writer_of(otf2, lane, to);
    OTF2_TimeStamp time = (OTF2_TimeStamp)from;
    switch (event->type) {
    case SONDE_EVENT_FLUSH:
        OTF2_EvtWriter_BufferFlush(writer, NULL, time, (OTF2_TimeStamp)to);
        break;
    case SONDE_EVENT_PAUSE:
        OTF2_EvtWriter_MeasurementOnOff(writer, NULL, time, OTF2_MEASUREMENT_OFF);
        break;
    case SONDE_EVENT_RESUME:
        OTF2_EvtWriter_MeasurementOnOff(writer, NULL, time, OTF2_MEASUREMENT_ON);
        break;
    case SONDE_EVENT_MEMORY:
        otf2->has_blocks = true;
        OTF2_EvtWriter_ParameterUnsignedInt(
            writer, NULL, time, event->received ? SONDE_OTF2_ALLOCATED : SONDE_OTF2_FREED,
            event->received + event->sent);
        break;
    case SONDE_EVENT_FILE:
        sonde_otf2_io_event(otf2, lane, event, time);
        break;
    case SONDE_EVENT_RMA_SYNC:
        if (has_comm(otf2, event->comm))
            sonde_otf2_lane(otf2, lane)->sync = *event;
        break;
    case SONDE_EVENT_LAUNCH:
        if (otf2->timeline.devices.count)
            sonde_otf2_lane(otf2, lane)->launch = event->id;
        break;
    default:
        if (event->type <= SONDE_EVENT_TEAM_JOIN)
            sonde_otf2_thread_event(otf2, lane, event, time);
    }
}

struct meter {
    struct sonde_otf2 *otf2;
    const struct sonde_rank *rank; /* whose location is open */
};

static void close_meter(const struct meter *meter)
{
    if (meter->rank)
        sonde_otf2_close_location(meter->otf2, meter->rank->number,
                                  sonde_otf2_thread_count(meter->otf2, meter->rank->number));
}

/* A counter's class is its id less 1. The instances follow. */
static void put_reading(void *context, const struct sonde_counter_step *reading)
{
    struct meter *meter = context;
    struct sonde_otf2 *otf2 = meter->otf2;
    if (meter->rank != reading->process->rank)
        close_meter(meter);
    meter->rank = reading->process->rank;
    uint32_t rank = meter->rank->number;
    uint32_t instance = sonde_otf2_number(&otf2->metrics, (uintptr_t)reading->process,
                                          sonde_pair(rank, reading->counter));
    OTF2_EvtWriter_Metric(
        sonde_otf2_writer(otf2, rank, sonde_otf2_thread_count(otf2, rank), reading->time), NULL,
        (OTF2_TimeStamp)reading->time,
        (uint32_t)otf2->timeline.counters->counter_count - 1 + instance, 1,
        &(OTF2_Type){OTF2_TYPE_DOUBLE}, &(OTF2_MetricValue){.floating_point = reading->value});
}

bool sonde_otf2_write_events(struct sonde_otf2 *otf2)
{
    struct sonde_timeline_writer writer = {.context = otf2,
                                           .survey = sonde_otf2_survey_teams,
                                           .start = start,
                                           .finish = finish,
                                           .open = open_slice,
                                           .close = close_slice,
                                           .begin = begin,
                                           .end = end,
                                           .event = other};
    if (!otf2->timeline.team)
        sonde_timeline_write(&otf2->timeline, &writer);
    else if (!sonde_timeline_write_share(&otf2->timeline, &writer, otf2->error))
        return false;
    if (sonde_team_assists(otf2->timeline.team))
        return true;
    if (otf2->timeline.team)
        sonde_otf2_take_in(otf2);
    sonde_otf2_write_devices(otf2);
    struct meter meter = {.otf2 = otf2};
    bool read = sonde_timeline_readings(&otf2->timeline, put_reading, &meter, otf2->error);
    close_meter(&meter);
    return read;
}
