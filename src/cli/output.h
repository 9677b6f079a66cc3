/* --format and -o, for the commands that show tables. */
#ifndef SONDE_CLI_OUTPUT_H
#define SONDE_CLI_OUTPUT_H

#include "cli/args.h"
#include "views/view.h"

/* Stands for --format html. A page shows many tables, so it has no function that renders one. */
extern const struct sonde_renderer sonde_html_format;

/* Takes the value of --format: one of sonde_renderers or, if `allows_html`, the above. */
const struct sonde_renderer *sonde_args_take_format(struct sonde_args *args, bool allows_html);

/* Refuses to print a page on a terminal. */
void sonde_args_check_output(struct sonde_args *args, const struct sonde_renderer *format,
                             const char *path);

typedef bool sonde_output_writer(const void *context, FILE *out, struct sonde_error *error);

/* Has `writer` write to the file `path`, or for NULL and "-" to standard output. If it fails before
 * its first byte, the file stays as it was. */
bool sonde_output_write(const char *path, sonde_output_writer *writer, const void *context,
                        struct sonde_error *error);

#endif
