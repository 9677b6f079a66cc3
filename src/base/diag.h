/* Messages to the user. Both halves write them to standard error, and never to standard output. */
#ifndef SONDE_BASE_DIAG_H
#define SONDE_BASE_DIAG_H

#include "base/compiler.h"

#include <stdbool.h>

/* Why an operation failed, as one line that names the file or value and the cause. The code that
 * detects a failure fills it in; the command or the runtime decides how to show it. */
struct sonde_error {
    char text[1024];
};

/* Fills in `error` and returns false, for `return sonde_fail(error, ...)`. */
bool sonde_fail(struct sonde_error *error, const char *format, ...) SONDE_PRINTF(2, 3);

/* Writes "sonde: ", the message and a newline with one system call, so that the lines of several
 * ranks do not mix. Control characters become '?'. Uses no stream and keeps errno. */
void sonde_say(const char *format, ...) SONDE_PRINTF(1, 2);

/* sonde_say for a finished message, to be passed as a callback. */
void sonde_say_text(const char *message);

#endif
