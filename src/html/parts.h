/* The parts of a run's page that are more than a view's table. Each adds members to the open
 * object, and keeps to a size that does not grow with the run. docs/html.md lists the limits. */
#ifndef SONDE_HTML_PARTS_H
#define SONDE_HTML_PARTS_H

#include "analysis/rank_list.h"
#include "html/data.h"
#include "views/calls.h"

/* How many consecutive ranks share a bar of a chart, or a row of the heat map. */
uint32_t sonde_html_group_size(const struct sonde_run *run);

/* The first `most` of the selected ranks, or with `apart`, that many at even distances. */
struct sonde_rank_list sonde_html_some_ranks(const struct sonde_request *request, size_t most,
                                             bool apart);

/* Each gets the table of its view: paths, matrix, and counters with --series. */
typedef bool sonde_html_part(struct sonde_data *data, const struct sonde_request *request,
                             const struct sonde_table *table, struct sonde_error *error);
sonde_html_part sonde_html_tree, sonde_html_matrix, sonde_html_series;

struct sonde_key sonde_key_by_path_and_line(const struct sonde_groups *groups, uint32_t id);

/* The source lines of the paths that are marked in `shown`. */
bool sonde_html_lines(struct sonde_data *data, const struct sonde_request *request,
                      const bool *shown, struct sonde_error *error);

bool sonde_html_timeline(struct sonde_data *data, struct sonde_run *run,
                         const struct sonde_rank_list *ranks, struct sonde_error *error);

#endif
