#include "cli/output.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_FORMATS = 8
};

const struct sonde_renderer sonde_html_format = {.name = "html"};

const struct sonde_renderer *sonde_args_take_format(struct sonde_args *args, bool allows_html)
{
    const char *names[MOST_FORMATS + 2] = {0};
    size_t count = 0;
    for (; count < MOST_FORMATS && sonde_renderers[count].name; count++)
        names[count] = sonde_renderers[count].name;
    if (allows_html)
        names[count] = sonde_html_format.name;
    size_t chosen = sonde_args_take_choice(args, names, sizeof *names);
    return chosen < count ? &sonde_renderers[chosen] : &sonde_html_format;
}

static bool is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

void sonde_args_check_output(struct sonde_args *args, const struct sonde_renderer *format,
                             const char *path)
{
    if (format == &sonde_html_format && is_standard_output(path) && isatty(STDOUT_FILENO))
        sonde_args_refuse(args, "a page is for a browser; write it to a file with -o FILE");
}

/* It is opened at once, so that a wrong path costs no analysis, but emptied only when there is
 * something to put into it. */
struct file {
    int fd;
    bool is_emptied;
    int failure; /* an errno, or 0 */
};

static void empty(struct file *file)
{
    struct stat status;
    if (!file->is_emptied && fstat(file->fd, &status) == 0 && S_ISREG(status.st_mode) &&
        ftruncate(file->fd, 0) != 0)
        file->failure = errno;
    file->is_emptied = true;
}

static ssize_t put(void *cookie, const char *bytes, size_t size)
{
    struct file *file = cookie;
    empty(file);
    size_t done = 0;
    while (!file->failure && done < size) {
        ssize_t written = write(file->fd, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            file->failure = errno;
    }
    return (ssize_t)done;
}

static bool write_file(const char *path, sonde_output_writer *writer, const void *context,
                       struct sonde_error *error)
{
    struct stat status;
    bool is_new = lstat(path, &status) != 0;
    struct file file = {.fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)};
    if (file.fd < 0)
        return sonde_fail(error, "cannot write %s: %s", path, strerror(errno));
    FILE *out = fopencookie(&file, "w", (cookie_io_functions_t){.write = put});
    if (!out)
        sonde_out_of_memory();
    bool written = writer(context, out, error);
    (void)fclose(out);
    if (written)
        empty(&file);
    else if (is_new && !file.is_emptied)
        unlink(path);
    if (close(file.fd) != 0 && !file.failure)
        file.failure = errno;
    return file.failure ? sonde_fail(error, "cannot write %s: %s", path, strerror(file.failure))
                        : written;
}

bool sonde_output_write(const char *path, sonde_output_writer *writer, const void *context,
                        struct sonde_error *error)
{
    if (!is_standard_output(path))
        return write_file(path, writer, context, error);
    return writer(context, stdout, error) &&
           ((fflush(stdout) == 0 && !ferror(stdout)) ||
            sonde_fail(error, "cannot write to standard output: %s", strerror(errno)));
}
