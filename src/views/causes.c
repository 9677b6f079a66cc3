/* The waiting that each activity has caused, wherever it took place. */
#include "views/activities.h"
#include "views/totals.h"
#include "views/waits.h"

enum {
    TEXT_ROWS = 20,
    NUMBERS_WIDTH = 33 /* of the columns before the activity */
};

static bool build(const struct sonde_request *request, struct sonde_table *table, size_t room,
                  struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"time_s", "waiting caused", SONDE_SECONDS, false},
        {"estimated", NULL, SONDE_BOOL, false},
    };
    struct sonde_waits waits = {0};
    struct sonde_shares causes = {0};
    bool found = sonde_find_waits(request, SONDE_OMIT_EFFORTS, &waits, error);
    for (const struct sonde_cause *cause = waits.causes; cause < waits.causes + waits.cause_count;
         cause++)
        sonde_shares_add(&causes, (struct sonde_share){.key = sonde_activity_key(cause->activity),
                                                       .rank = cause->rank,
                                                       .time = cause->time});
    sonde_shares_sum(&causes, request->by == SONDE_BY_RANK);
    sonde_part_columns(request, table);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    sonde_activity_columns(request, table);
    for (const struct sonde_share *row = causes.items; row < causes.items + causes.count; row++) {
        if (request->by)
            sonde_put_integer(table, row->rank);
        sonde_put_real(table, row->time);
        sonde_put_integer(table, waits.estimated);
        sonde_put_activity_row(request, table, row, causes.total, room);
    }
    if (waits.estimated)
        sonde_run_warn(request->run, "without a trace, causes are guesses; 'sonde run --trace' "
                                     "finds them");
    sonde_shares_free(&causes);
    sonde_waits_free(&waits);
    return found;
}

bool sonde_build_causes(const struct sonde_request *request, struct sonde_table *table,
                        struct sonde_error *error)
{
    return build(request, table, SIZE_MAX, error);
}

bool sonde_print_causes(const struct sonde_request *request, const struct sonde_page *page,
                        struct sonde_error *error)
{
    struct sonde_table table = {.run = request->run};
    bool built = build(request, &table, sonde_room_after(page, NUMBERS_WIDTH), error);
    sonde_table_cut(&table, request->top == SIZE_MAX && !request->by ? TEXT_ROWS : request->top);
    if (table.cell_count)
        sonde_render_text(&table, page);
    else if (built)
        sonde_page_line(page, SONDE_PLAIN, "No cause of waiting was found.");
    sonde_table_free(&table);
    return built;
}
