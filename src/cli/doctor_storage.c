/* Where the live records of a run in the current directory would lie. */
#include "base/options.h"
#include "cli/doctor.h"
#include "record/filesystem.h"
#include "record/spool.h"

#include <stddef.h>

void sonde_doctor_storage(void)
{
    struct sonde_options options;
    struct sonde_error finding;
    sonde_options_load(&options, NULL, NULL);
    const char *network = sonde_network_filesystem_at(".");
    bool usable = sonde_spool_check_base(options.spool_dir, &finding);
    if (usable)
        sonde_fail(&finding, "such runs keep their live records in %s; this folder is %s%s",
                   options.spool_dir, network ? "on " : "local", network ? network : "");
    sonde_doctor_line("network storage", usable, finding.text);
}
