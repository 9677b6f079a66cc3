/* What to fix first: the view `findings`, and the end of the summary. docs/findings.md has the
 * rules. Findings are about the whole run, whatever ranks a request selects. */
#ifndef SONDE_VIEWS_FINDINGS_FINDINGS_H
#define SONDE_VIEWS_FINDINGS_FINDINGS_H

#include "views/summary.h"

struct sonde_finding {
    const char *rule;
    double lost;   /* the wall time that could be won */
    uint32_t node; /* the code to look at, or 0 */
    char *title, *evidence, *advice;
};

struct sonde_findings {
    struct sonde_finding *items; /* the largest first; together they lose no more than `wall` */
    size_t count;
    double wall;
    const char *caveat; /* why some rules were not applied, or NULL */
    bool doubtful;      /* some may come from sharing the cores with other programs */
};

/* Free `findings` whatever the result. */
bool sonde_findings_of(struct sonde_run *run, bool ignore_trace, struct sonde_findings *findings,
                       struct sonde_error *error);
void sonde_findings_free(struct sonde_findings *findings);

sonde_view_builder sonde_build_findings;
sonde_view_printer sonde_print_findings;
sonde_section_printer sonde_print_top_findings;

#endif
