/* Facts about programs and processes. Never calls malloc. */
#ifndef SONDE_BASE_PROGRAMS_H
#define SONDE_BASE_PROGRAMS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Whether a program of this file name starts the ranks of a job, or serves one that does. */
bool sonde_is_launcher(const char *name);

/* Whether it is a launcher, a shell or a common utility: one that is not worth measuring. */
bool sonde_is_bystander(const char *name);

struct sonde_process_facts {
    char name[16]; /* the kernel cuts it short */
    pid_t parent;
    uint64_t started; /* clock ticks since boot */
};

bool sonde_process_facts(pid_t pid, struct sonde_process_facts *facts);

/* The arguments of a process, joined by blanks and cut to fit. Empty if they cannot be read. */
void sonde_process_command(pid_t pid, char *text, size_t size);

#endif
