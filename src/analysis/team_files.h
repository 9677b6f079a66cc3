/* The directory in which a team meets. Shared by team.c and team_mail.c.
 *
 * It holds `here.N` for each member, locked while it lives, and saying where that lock can be seen;
 * `verdict`, a symbolic link that the first to decide makes; the letters, until they have been
 * received; and `left.N`. */
#ifndef SONDE_ANALYSIS_TEAM_FILES_H
#define SONDE_ANALYSIS_TEAM_FILES_H

#include "analysis/team.h"

#include <limits.h>

enum {
    SONDE_TEAM_PAUSE_MS = 10
};

struct sonde_team_file {
    char path[PATH_MAX];
};

/* The file STEM.MEMBER, and whether it exists. */
struct sonde_team_file sonde_team_file(const struct sonde_team *team, const char *stem,
                                       uint32_t member);
bool sonde_team_has(const struct sonde_team *team, const char *stem, uint32_t member);

/* Writes a file so that it appears whole. */
bool sonde_post_file(const char *path, const void *bytes, size_t size, struct sonde_error *error);

/* Sleeps between two looks at the directory. */
void sonde_team_pause(const struct sonde_team *team);

bool sonde_member_holds_lock(const struct sonde_team *team, uint32_t member);
bool sonde_member_has_died(const struct sonde_team *team, uint32_t member);

/* It has left or died. */
bool sonde_member_is_gone(const struct sonde_team *team, uint32_t member);

#endif
