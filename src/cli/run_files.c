#include "base/alloc.h"
#include "base/filter.h"
#include "base/selection.h"
#include "cli/run.h"

#include <stdlib.h>
#include <unistd.h>

/* The program, or a script before it, may change its directory. */
static void anchor(const char *variable, const char *path)
{
    char *directory = path && path[0] != '/' ? getcwd(NULL, 0) : NULL;
    if (!directory)
        return;
    char *absolute = sonde_format("%s/%s", directory, path);
    setenv(variable, absolute, 1);
    free(absolute);
    free(directory);
}

static bool check_filter(const char *path, struct sonde_error *error)
{
    struct sonde_filter filter;
    bool good = sonde_filter_read(&filter, path, error);
    sonde_filter_free(&filter);
    return good;
}

static bool check_selection(const char *path, struct sonde_error *error)
{
    struct sonde_selection selection;
    bool good = sonde_selection_read(&selection, path, error);
    sonde_selection_free(&selection);
    return good;
}

bool sonde_run_check_files(const struct sonde_options *options, struct sonde_error *error)
{
    if ((options->filter && !check_filter(options->filter, error)) ||
        (options->selection && !check_selection(options->selection, error)))
        return false;
    anchor("SONDE_FILTER", options->filter);
    anchor("SONDE_SELECTION", options->selection);
    return true;
}
