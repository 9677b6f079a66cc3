/* sonde add-mpi: checks its arguments, and hands over to the installed tools/add_mpi.py, since the
 * generator of the wrappers is in Python. */
#include "cli/args.h"
#include "cli/commands.h"
#include "cli/install.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FLAG_CC,
    FLAG_REPLACE,
};

static const struct sonde_flag flags[] = {
    [FLAG_CC] = {"cc", 0, "COMPILER", "The C compiler, GCC or Clang; by default gcc"},
    [FLAG_REPLACE] = {"replace", 0, NULL, "Replace the adapter that this MPI's family already has"},
};

static const struct sonde_syntax syntax = {
    .usage = "add-mpi [OPTIONS] MPICC",
    .about = "Builds an adapter for the MPI whose compiler wrapper is MPICC, and adds it to\n"
             "this install. It needs a C compiler, binutils and python3, but no source tree.",
    .flags = flags,
    .flag_count = SONDE_COUNT_OF(flags),
};

struct request {
    const char *wrapper, *compiler;
    bool replaces;
};

/* Returns only on failure. */
static void hand_over(const struct request *request, const char *library)
{
    char *script = sonde_beside_library(library, "sonde/kit/add_mpi.py");
    if (access(script, R_OK) == 0) {
        execlp("python3", "python3", "-B", script, library, request->compiler, request->wrapper,
               request->replaces ? "replace" : "keep", NULL);
        sonde_say("cannot run python3: %s", strerror(errno));
    } else {
        sonde_say("cannot read %s, which an install has and a build tree has not: %s", script,
                  strerror(errno));
    }
    free(script);
}

int sonde_command_add_mpi(int argc, char **argv)
{
    struct request request = {.compiler = "gcc"};
    struct sonde_args args = {.syntax = &syntax, .argc = argc, .argv = argv};
    while (sonde_args_next(&args)) {
        if (args.found == FLAG_CC)
            request.compiler = args.value;
        else if (args.found == FLAG_REPLACE)
            request.replaces = true;
        else if (request.wrapper)
            sonde_args_refuse(&args, "add-mpi adds one MPI, but '%s' is a second", args.value);
        else
            request.wrapper = args.value;
    }
    if (args.stop)
        return args.status;
    if (!request.wrapper)
        return sonde_args_refuse(&args, "no MPI given; try 'sonde add-mpi mpicc'");

    struct sonde_error error;
    char *library = sonde_find_library(&error);
    if (library)
        hand_over(&request, library);
    else
        sonde_say("%s", error.text);
    free(library);
    return SONDE_EXIT_FAILURE;
}
