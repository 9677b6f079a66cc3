/* The calls and messages of a trace. */
#include "analysis/replay/replay.h"
#include "analysis/waits/waits.h"
#include "export/sqlite/database.h"

struct tables {
    const struct sonde_run *run;
    struct sonde_rows calls, messages;
};

static void add_time(struct sonde_rows *rows, int64_t time)
{
    sonde_rows_real(rows, (double)time / 1e9);
}

static void add_calls(struct tables *tables, const struct sonde_lane *lane,
                      struct sonde_interval call, uint64_t count)
{
    struct sonde_rows *rows = &tables->calls;
    sonde_rows_integer(rows, lane->rank);
    sonde_rows_integer(rows, lane->thread);
    sonde_rows_id(rows, tables->run->nodes[call.node].path);
    add_time(rows, call.enter);
    add_time(rows, call.leave);
    sonde_rows_integer(rows, count);
}

static void take_call(void *context, const struct sonde_lane *lane, const struct sonde_return *done)
{
    add_calls(context, lane, *done->call, !done->unfinished);
}

static void take_polls(void *context, const struct sonde_lane *lane,
                       const struct sonde_event *event, int64_t start, int64_t end)
{
    if (event->type == SONDE_EVENT_POLLS)
        add_calls(context, lane, (struct sonde_interval){lane->stream, event->node, start, end},
                  event->count);
}

static void take_message(void *context, struct sonde_meeting *meeting)
{
    struct tables *tables = context;
    struct sonde_rows *rows = &tables->messages;
    if (meeting->kind != SONDE_MEETING_MESSAGE || !sonde_meeting_is_whole(meeting) ||
        meeting->parts[SONDE_RECEIVER].state != SONDE_PART_ENDED)
        return;
    const struct sonde_part *sender = &meeting->parts[SONDE_SENDER];
    const struct sonde_part *receiver = &meeting->parts[SONDE_RECEIVER];
    sonde_rows_integer(rows, sender->rank);
    sonde_rows_integer(rows, receiver->rank);
    sonde_rows_integer(rows, (uint64_t)meeting->tag);
    sonde_rows_integer(rows, sender->sent);
    add_time(rows, sender->begin.enter);
    add_time(rows, receiver->end.leave);
    sonde_rows_id(rows, tables->run->nodes[sender->begin.node].path);
    sonde_rows_id(rows, tables->run->nodes[receiver->begin.node].path);
}

void sonde_database_add_trace(struct sonde_database *database, struct sonde_run *run)
{
    struct tables tables = {
        run,
        sonde_rows_open(database, "trace_calls",
                        "rank INTEGER, thread INTEGER, path_id INTEGER REFERENCES call_paths, "
                        "start_s REAL, end_s REAL, calls INTEGER"),
        sonde_rows_open(database, "trace_messages",
                        "sender INTEGER, receiver INTEGER, tag INTEGER, bytes INTEGER, "
                        "sent_s REAL, received_s REAL, send_path_id INTEGER REFERENCES call_paths, "
                        "receive_path_id INTEGER REFERENCES call_paths")};
    struct sonde_replay *replay = NULL;
    if (!database->failed && sonde_trace_size(run)) {
        replay = sonde_replay_open(run, database->error);
        database->failed = !replay;
    }
    if (replay) {
        sonde_replay_run(replay, "writing the database",
                         &(struct sonde_consumer){.context = &tables,
                                                  .leave = take_call,
                                                  .event = take_polls,
                                                  .settle = take_message});
        sonde_replay_close(replay);
    }
    sonde_rows_close(&tables.calls);
    sonde_rows_close(&tables.messages);
}
