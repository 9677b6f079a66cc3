/* Facts about programs and processes. Never calls malloc. */
#ifndef SONDE_BASE_PROGRAMS_H
#define SONDE_BASE_PROGRAMS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Set by `sonde run`: its own part of LD_PRELOAD. A launcher that finds it passes sonde's variables
 * on to the ranks. */
#define SONDE_PRELOAD_VARIABLE "SONDE_OWN_PRELOAD"

/* Without it, a program built with ASan refuses to start behind a preloaded library. */
#define SONDE_ASAN_OPTION "verify_asan_link_order=0"

/* Whether `name` is in a list of short words that have a blank on both sides. */
bool sonde_is_listed(const char *list, const char *name);

/* Whether a program of this file name starts the ranks of a job, or serves one that does. */
bool sonde_is_launcher(const char *name);

/* Whether it is a launcher, a shell or a common utility: one that is not worth measuring. */
bool sonde_is_bystander(const char *name);

/* Finds the executable file that execvp would start. Sets errno if there is none. */
bool sonde_program_path(const char *name, char path[PATH_MAX]);

/* The file of the calling process's program. Returns `path`. */
const char *sonde_own_program(char path[PATH_MAX]);

struct sonde_process_facts {
    char name[16]; /* the kernel cuts it short */
    pid_t parent;
    uint64_t started; /* clock ticks since boot */
};

bool sonde_process_facts(pid_t pid, struct sonde_process_facts *facts);

/* The arguments of a process, joined by blanks and cut to fit. Empty if they cannot be read. */
void sonde_process_command(pid_t pid, char *text, size_t size);

#endif
