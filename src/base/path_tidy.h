/* One spelling for a path, without asking the file system. Async-signal-safe. */
#ifndef SONDE_BASE_PATH_TIDY_H
#define SONDE_BASE_PATH_TIDY_H

/* Removes repeated and final slashes, "." and ".." from a path that starts with a slash. */
void sonde_path_tidy(char *path);

#endif
