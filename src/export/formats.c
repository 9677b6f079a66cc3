#include "export/export.h"

#include <string.h>

const struct sonde_export_format sonde_export_formats[] = {
    {"mpip", "mpiP's text report", .is_text = true, .write = sonde_export_mpip},
    {"darshan", "a Darshan log with the POSIX, MPI-IO, STDIO and APMPI modules",
     .write = sonde_export_darshan},
    {"cubex", "a profile as Score-P writes it, for Cube", .write = sonde_export_cubex},
    {"folded", "stacks for flame graph tools", .is_text = true, .write = sonde_export_folded},
    {"perfetto", "a timeline for ui.perfetto.dev (needs a trace)", .is_timeline = true,
     .write = sonde_export_perfetto},
    {"otf2", "a directory with an OTF2 archive, for Vampir and Scalasca (needs a trace)",
     .is_directory = true, .is_timeline = true,
#ifdef SONDE_HAVE_OTF2
     .write = sonde_export_otf2},
#else
     .lacks = "libotf2"},
#endif
    {"sqlite", "a database with a table for each view, for SQL and pandas",
#ifdef SONDE_HAVE_SQLITE
     .write = sonde_export_sqlite},
#else
     .lacks = "libsqlite3"},
#endif
    {0},
};

const struct sonde_export_format *sonde_export_format_named(const char *name)
{
    for (const struct sonde_export_format *format = sonde_export_formats; format->name; format++)
        if (strcmp(format->name, name) == 0)
            return format;
    return NULL;
}
