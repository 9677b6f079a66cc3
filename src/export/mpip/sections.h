/* The sections of mpiP's report. Scripts parse it, so titles and columns are exactly mpiP's. Each
 * function writes nothing where the options or the data leave its section out. */
#ifndef SONDE_EXPORT_MPIP_SECTIONS_H
#define SONDE_EXPORT_MPIP_SECTIONS_H

#include "export/mpip/profile.h"
#include "export/spread.h"

#include <stdio.h>

struct sonde_mpip_page {
    const struct sonde_mpip_profile *profile;
    FILE *out;
};

/* layout.c */

void sonde_mpip_title(const struct sonde_mpip_page *page, const char *format, ...)
    SONDE_PRINTF(2, 3);

/* A blank, then the number in the notation that the option -e chooses. */
void sonde_mpip_number(const struct sonde_mpip_page *page, int width, int precision, double value);

/* 0 of nothing. */
double sonde_mpip_percent(double part, double whole);

/* tasks.c */

void sonde_mpip_head(const struct sonde_mpip_page *page, bool concise);
void sonde_mpip_task_times(const struct sonde_mpip_page *page);
void sonde_mpip_task_statistics(const struct sonde_mpip_page *page);

/* callsites.c */

void sonde_mpip_callsites(const struct sonde_mpip_page *page);
void sonde_mpip_rank_statistics(const struct sonde_mpip_page *page);

/* rankings.c */

void sonde_mpip_aggregates(const struct sonde_mpip_page *page);
void sonde_mpip_site_statistics(const struct sonde_mpip_page *page);

#endif
