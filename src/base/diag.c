#include "base/diag.h"

#include "base/printable.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

bool sonde_fail(struct sonde_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

void sonde_say(const char *format, ...)
{
    int saved_errno = errno;
    char line[2048] = "sonde: ";
    size_t length = strlen(line);

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    va_end(arguments);

    sonde_make_printable(line);
    length = strlen(line);
    line[length++] = '\n';
    syscall(SYS_write, STDERR_FILENO, line, length);
    errno = saved_errno;
}

void sonde_say_text(const char *message)
{
    sonde_say("%s", message);
}
