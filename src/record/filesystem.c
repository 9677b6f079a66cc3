#include "record/filesystem.h"

#include "base/file.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

enum {
    SPARE_DISK_BYTES = 256 << 20,
    SPARE_DISK_SHARE = 10, /* a tenth, of a disk too small for that */
};

/* FUSE stands for DAOS, GlusterFS, sshfs and virtiofs, among others. */
static const struct {
    uint32_t type;
    const char *name;
} network_filesystems[] = {
    {0x00006969, "NFS"},      {0x0bd00bd0, "Lustre"},   {0x47504653, "GPFS"},
    {0x19830326, "BeeGFS"},   {0xff534d42, "CIFS"},     {0xfe534d42, "SMB"},
    {0x0000517b, "SMB"},      {0x65735546, "FUSE"},     {0x00c36400, "CephFS"},
    {0xaad7aaea, "PanFS"},    {0x20030528, "OrangeFS"}, {0x18031977, "WekaFS"},
    {0x5346414f, "AFS"},      {0x6b414653, "AFS"},      {0x73757245, "Coda"},
    {0x01021997, "9P"},       {0x01161970, "GFS2"},     {0x7461636f, "OCFS2"},
    {0xbeefdead, "StorNext"}, {0x013111a8, "IBRIX"},
};

const char *sonde_network_filesystem(uint32_t type)
{
    for (size_t i = 0; i < SONDE_COUNT_OF(network_filesystems); i++) {
        if (network_filesystems[i].type == type)
            return network_filesystems[i].name;
    }
    return NULL;
}

const char *sonde_network_filesystem_at(const char *path)
{
    struct statfs disk;
    return statfs(path, &disk) == 0 ? sonde_network_filesystem((uint32_t)disk.f_type) : NULL;
}

bool sonde_disk_is_nearly_full(int fd)
{
    struct statfs disk;
    if (fstatfs(fd, &disk) != 0 || !disk.f_blocks)
        return false;
    return disk.f_bavail * disk.f_bsize < SPARE_DISK_BYTES &&
           disk.f_bavail < disk.f_blocks / SPARE_DISK_SHARE;
}

bool sonde_is_foreign_link(const char *path)
{
    struct stat link;
    return lstat(path, &link) == 0 && S_ISLNK(link.st_mode) && link.st_uid != geteuid() &&
           link.st_uid != 0;
}

struct removal {
    const char *folder, *prefix;
};

static bool remove_file(void *context, const char *name)
{
    const struct removal *removal = context;
    char path[PATH_MAX];
    if (!strncmp(name, removal->prefix, strlen(removal->prefix)) &&
        sonde_path(path, "%s/%s", removal->folder, name))
        unlink(path);
    return true;
}

void sonde_remove_files(const char *folder, const char *prefix)
{
    sonde_directory_visit(folder, remove_file, &(struct removal){folder, prefix});
}
