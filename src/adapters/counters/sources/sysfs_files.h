/* The kernel's files of one value each. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_SYSFS_FILES_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_SYSFS_FILES_H

#include "base/file.h"

/* "/sys", unless SONDE_SYSFS names another place. The first call reads the environment. */
const char *sonde_sysfs_root(void);

/* The first line of FOLDER/NAME. These two set errno on failure. */
bool sonde_sysfs_text(const char *folder, const char *name, char *text, size_t size);
bool sonde_sysfs_number(const char *folder, const char *name, uint64_t *number);

#endif
