/* What `sonde run` does for users of mpiP. */
#ifndef SONDE_EXPORT_MPIP_H
#define SONDE_EXPORT_MPIP_H

/* If MPIP is set, leaves the .mpiP files of the finished run where mpiP would: first one for each
 * snapshot, then the final one. Says on standard error where they went, or why they did not. */
void sonde_mpip_leave_reports(const char *run);

#endif
