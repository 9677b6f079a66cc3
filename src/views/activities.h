/* Activities as cells and in words. */
#ifndef SONDE_VIEWS_ACTIVITIES_H
#define SONDE_VIEWS_ACTIVITIES_H

#include "views/wait_rows.h"

/* The name of the last step of a path; NULL for path 0. */
const char *sonde_path_end(const struct sonde_run *run, uint32_t path);

/* Three cells: where the activity is, its kind, and the call that unsampled work leads up to. */
void sonde_put_activity(struct sonde_table *table, struct sonde_activity activity);

/* The activity or the path in words, without the outer steps that do not fit into `room`
 * characters. Free the result with free. */
char *sonde_activity_text(const struct sonde_run *run, struct sonde_activity activity, size_t room);
char *sonde_path_within(const struct sonde_run *run, uint32_t path, size_t room);

/* Explains the words for computation without samples. */
extern const char sonde_unsampled_note[];

/* What is left of the page's width. */
static inline size_t sonde_room_after(const struct sonde_page *page, size_t taken)
{
    return page->width > taken ? page->width - taken : 0;
}

/* The last columns of a table with a row for each activity, and their cells. Text has `room`
 * characters for the activity. */
void sonde_activity_columns(const struct sonde_request *request, struct sonde_table *table);
void sonde_put_activity_row(const struct sonde_request *request, struct sonde_table *table,
                            const struct sonde_share *row, double total, size_t room);

#endif
