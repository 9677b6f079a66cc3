/* A view turns a run into one table. Each has a row in the table of view.c. */
#ifndef SONDE_VIEWS_VIEW_H
#define SONDE_VIEWS_VIEW_H

#include "analysis/rank_list.h"
#include "analysis/tallies.h"
#include "views/render.h"

enum sonde_by {
    SONDE_BY_RANK = 1 << 0,
    SONDE_BY_THREAD = 1 << 1,
    SONDE_BY_HOST = 1 << 2,
};

/* The options that only some views take. */
enum sonde_view_option {
    SONDE_TAKES_FUNCTION = 1 << 0, /* and needs it */
    SONDE_TAKES_SERIES = 1 << 1,
};

struct sonde_request {
    struct sonde_run *run;
    unsigned by;                  /* one enum sonde_by, or 0 */
    struct sonde_rank_list ranks; /* empty for all */
    size_t top;                   /* SIZE_MAX for all */
    bool for_text;
    const char *function;       /* --function NAME, or NULL */
    bool series;                /* --series */
    struct sonde_groups *ahead; /* or NULL; see sonde_groups_collect_ahead */
};

/* Adds the columns and the rows, the most important first. */
typedef bool sonde_view_builder(const struct sonde_request *request, struct sonde_table *table,
                                struct sonde_error *error);
typedef bool sonde_view_printer(const struct sonde_request *request, const struct sonde_page *page,
                                struct sonde_error *error);

struct sonde_view {
    const char *name;
    const char *help;
    unsigned by;      /* the enum sonde_by that it accepts */
    unsigned options; /* enum sonde_view_option */
    sonde_view_builder *build;
    sonde_view_printer *print; /* replaces the table in text; may be NULL */
    const char *if_empty;      /* what would record its data */
};

struct sonde_renderer {
    const char *name;
    void (*render)(const struct sonde_table *table, const struct sonde_page *page);
};

/* Each ends with a row whose name is NULL, and starts with the default. */
extern const struct sonde_view sonde_views[];
extern const struct sonde_renderer sonde_renderers[];

/* Makes the view's table of at most `top` rows, and warns if it is empty. Free the table whatever
 * the result. */
bool sonde_view_build(const struct sonde_view *view, const struct sonde_request *request,
                      struct sonde_table *table, struct sonde_error *error);

/* Prints the view, with the run's warnings. Those of CSV go to standard error. */
bool sonde_view_show(const struct sonde_view *view, const struct sonde_renderer *renderer,
                     struct sonde_request request, const struct sonde_page *page,
                     struct sonde_error *error);

bool sonde_request_has(const struct sonde_request *request, uint32_t rank);

/* The recorded ranks that the request selects. */
size_t sonde_request_rank_count(const struct sonde_request *request);

/* Fails if it selects no recorded rank. */
bool sonde_request_check(const struct sonde_request *request, struct sonde_error *error);

/* Visits the selected ranks. `with_profiles` is for a visitor that calls sonde_profile_of. */
bool sonde_request_visit(const struct sonde_request *request, bool with_profiles,
                         sonde_rank_visitor *visit, void *context, struct sonde_error *error);

sonde_view_builder sonde_build_summary, sonde_build_ranks, sonde_build_functions, sonde_build_sites,
    sonde_build_paths, sonde_build_lines, sonde_build_objects, sonde_build_callers,
    sonde_build_source, sonde_build_sizes, sonde_build_matrix, sonde_build_communicators;
sonde_view_printer sonde_print_summary;

#endif
