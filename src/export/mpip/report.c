/* The order of the sections in mpiP's two reports. */
#include "export/export.h"
#include "export/mpip/sections.h"

static void write_report(const struct sonde_mpip_page *page, bool concise)
{
    sonde_mpip_head(page, concise);
    if (concise) {
        sonde_mpip_task_statistics(page);
        sonde_mpip_aggregates(page);
        sonde_mpip_callsites(page);
        sonde_mpip_site_statistics(page);
    } else {
        sonde_mpip_task_times(page);
        sonde_mpip_callsites(page);
        sonde_mpip_aggregates(page);
        sonde_mpip_rank_statistics(page);
    }
    sonde_mpip_title(page, "End of Report");
}

bool sonde_export_mpip(const struct sonde_export_job *job, struct sonde_error *error)
{
    struct sonde_mpip_profile profile;
    bool good = sonde_mpip_profile_read(&profile, job->run, job->options.mpip, error);
    enum sonde_mpip_style style = job->options.mpip_style;
    if (style == SONDE_MPIP_AS_OPTIONS && !profile.options.both_styles)
        style = profile.options.concise ? SONDE_MPIP_CONCISE : SONDE_MPIP_VERBOSE;

    struct sonde_mpip_page page = {&profile, job->out};
    if (good && style != SONDE_MPIP_VERBOSE)
        write_report(&page, true);
    if (good && style != SONDE_MPIP_CONCISE)
        write_report(&page, false);
    sonde_mpip_profile_free(&profile);
    return good;
}
