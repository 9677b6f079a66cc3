#include "views/activities.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

const char sonde_unsampled_note[] =
    "'before MPI_X' is time that no sample places: brief, asleep or without a core";

const char *sonde_path_end(const struct sonde_run *run, uint32_t path)
{
    return path ? run->functions[run->paths[path].function].name : NULL;
}

/* The activity's own path: for unsampled work, that of the function which makes the next call. */
static uint32_t path_of(const struct sonde_run *run, struct sonde_activity activity)
{
    return activity.kind == SONDE_DOING_WORK_BEFORE ? run->paths[activity.path].parent
                                                    : activity.path;
}

void sonde_put_activity(struct sonde_table *table, struct sonde_activity activity)
{
    static const char *const kinds[SONDE_ACTIVITY_KINDS] = {
        [SONDE_DOING_WORK] = "computation",
        [SONDE_DOING_WORK_BEFORE] = "computation",
        [SONDE_DOING_CALL] = "call",
        [SONDE_DOING_FLUSH] = "trace_flush",
        [SONDE_DOING_HANDOVER] = "thread_handover",
    };
    uint32_t path = path_of(table->run, activity);
    sonde_put_integer(table, path)->set = path != 0;
    sonde_put_text(table, kinds[activity.kind]);
    sonde_put_text(table, activity.kind == SONDE_DOING_WORK_BEFORE
                              ? sonde_path_end(table->run, activity.path)
                              : NULL);
}

/* Of a C++ name, only the innermost class or namespace stays. Free the result with free. */
static char *step_name(const struct sonde_run *run, uint32_t path)
{
    char *name = sonde_short_name(path ? sonde_path_end(run, path) : "unknown code");
    const char *start = name;
    for (const char *scope; (scope = strstr(start, "::")) && strstr(scope + 2, "::");)
        start = scope + 2;
    return strpbrk(name, "(<") ? name : memmove(name, start, strlen(start) + 1);
}

char *sonde_path_within(const struct sonde_run *run, uint32_t path, size_t room)
{
    static const char elided[] = ".. > ";
    char *text = step_name(run, path);
    while ((path = run->paths[path].parent)) {
        char *name = step_name(run, path);
        size_t reserve = run->paths[path].parent ? strlen(elided) : 0;
        bool fits = strlen(name) + strlen(" > ") + strlen(text) + reserve <= room;
        char *longer =
            fits ? sonde_format("%s > %s", name, text) : sonde_format("%s%s", elided, text);
        free(name);
        free(text);
        text = longer;
        if (!fits)
            break;
    }
    return text;
}

static char *unsampled_text(const struct sonde_run *run, uint32_t call, size_t room)
{
    const char *name = sonde_path_end(run, call);
    if (!run->paths[call].parent)
        return sonde_format("computation before %s", name);
    size_t taken = strlen(", before ") + strlen(name);
    char *caller = sonde_path_within(run, run->paths[call].parent, room > taken ? room - taken : 0);
    char *text = sonde_format("%s, before %s", caller, name);
    free(caller);
    return text;
}

char *sonde_activity_text(const struct sonde_run *run, struct sonde_activity activity, size_t room)
{
    static const char *const pathless[SONDE_ACTIVITY_KINDS] = {
        [SONDE_DOING_UNKNOWN] = "place unknown",
        [SONDE_DOING_WORK] = "computation",
        [SONDE_DOING_WORK_BEFORE] = "computation",
        [SONDE_DOING_CALL] = "an unknown call",
        [SONDE_DOING_FLUSH] = "writing the trace",
        [SONDE_DOING_HANDOVER] = "starting or ending a thread",
    };
    if (!activity.path)
        return sonde_strdup(pathless[activity.kind]);
    return activity.kind == SONDE_DOING_WORK_BEFORE ? unsampled_text(run, activity.path, room)
                                                    : sonde_path_within(run, activity.path, room);
}

void sonde_activity_columns(const struct sonde_request *request, struct sonde_table *table)
{
    static const struct sonde_column for_data[] = {
        {"share", NULL, SONDE_REAL, false}, {"top_rank", NULL, SONDE_ID, false},
        {"name", NULL, SONDE_CODE, false},  {"path", NULL, SONDE_PATH, false},
        {"kind", NULL, SONDE_TEXT, false},  {"before", NULL, SONDE_CODE, false},
    };
    static const struct sonde_column for_text[] = {
        {"share", "share", SONDE_SHARE, false},
        {"ranks", "ranks", SONDE_TEXT, false},
        {"activity", "activity", SONDE_TEXT, false},
    };
    if (request->for_text)
        sonde_table_columns(table, for_text, SONDE_COUNT_OF(for_text));
    else
        sonde_table_columns(table, for_data, SONDE_COUNT_OF(for_data));
}

void sonde_put_activity_row(const struct sonde_request *request, struct sonde_table *table,
                            const struct sonde_share *row, double total, size_t room)
{
    struct sonde_activity activity = sonde_activity_of(row);
    sonde_put_real(table, row->time / total);
    if (request->for_text) {
        if (activity.kind == SONDE_DOING_WORK_BEFORE)
            table->note = sonde_unsampled_note;
        sonde_put_owned(table, request->by ? NULL : sonde_rank_list_text(&row->notables, 3));
        sonde_put_owned(table, sonde_activity_text(request->run, activity, room));
    } else {
        sonde_put_integer(table, row->rank);
        sonde_put_text(table, sonde_path_end(request->run, path_of(request->run, activity)));
        sonde_put_activity(table, activity);
    }
}
