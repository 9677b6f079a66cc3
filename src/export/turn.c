#include "export/turn.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>

bool sonde_export_take_turn(const char *run, const char *mark)
{
    char path[PATH_MAX];
    int fd = sonde_path(path, "%s/%s", run, mark)
                 ? sonde_file_open(path, O_WRONLY | O_CREAT | O_EXCL, 0666)
                 : -1;
    if (fd >= 0)
        sonde_file_close(fd);
    return fd >= 0 || errno != EEXIST;
}
