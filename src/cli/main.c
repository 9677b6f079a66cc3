#include "base/programs.h"
#include "base/suggest.h"
#include "cli/args.h"
#include "cli/commands.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *help;
} commands[] = {
    {"run", sonde_command_run, "Measure a command"},
    {"report", sonde_command_report, "Show what a run measured"},
    {"top", sonde_command_top, "Watch a running job, and see why it hangs"},
    {"export", sonde_command_export, "Write a run in another tool's format"},
    {"diff", sonde_command_diff, "Compare two runs, or show how several scale"},
    {"cc", sonde_command_cc, "Compile so that each call of a function is counted and timed"},
    {"score", sonde_command_score, "Estimate the size of a trace, and write a filter"},
    {"doctor", sonde_command_doctor, "Say what this install can measure here, and why not"},
    {"add-mpi", sonde_command_add_mpi, "Add an adapter for another MPI to this install"},
};

static int print_help(void)
{
    puts("Usage: sonde COMMAND [OPTIONS]\n\n"
         "Shows where the time of a parallel program goes. To begin:\n\n"
         "  sonde run -o app.sonde mpirun -n 4 ./app\n"
         "  sonde report app.sonde --view paths\n\n"
         "Commands:");
    for (size_t i = 0; i < SONDE_COUNT_OF(commands); i++)
        sonde_help_entry(commands[i].name, commands[i].help);
    puts("\nOptions:");
    sonde_help_entry("-h, --help", "Show this help; after a command, that command's");
    sonde_help_entry("    --version", "Show the version");
    return SONDE_EXIT_OK;
}

static int refuse_command(const char *name)
{
    struct sonde_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < SONDE_COUNT_OF(commands); i++)
        sonde_suggest(&suggestion, commands[i].name);
    sonde_suggest(&suggestion, "--help");
    sonde_suggest(&suggestion, "--version");
    char path[PATH_MAX];
    if (sonde_is_launcher(name) || (!suggestion.hint[0] && sonde_program_path(name, path)))
        sonde_say("unknown command '%s'; to measure it, use 'sonde run %s ...'", name, name);
    else
        sonde_say("unknown %s '%s'%s", name[0] == '-' ? "option" : "command", name,
                  suggestion.hint[0] ? suggestion.hint : "; see 'sonde --help'");
    return SONDE_EXIT_USAGE;
}

static int dispatch(int argc, char **argv)
{
    const char *name = argv[0];
    if (!strcmp(name, "help") && argc > 1 && argv[1][0] != '-')
        return dispatch(2, (char *[]){argv[1], "--help", NULL});
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help"))
        return print_help();
    if (!strcmp(name, "--version")) {
        puts("sonde " SONDE_VERSION);
        return SONDE_EXIT_OK;
    }

    if (!strcmp(name, "--leave-mpip"))
        return sonde_command_leave_mpip(argc, argv);
    if (!strcmp(name, "--list-excluded"))
        return sonde_command_list_excluded(argc, argv);

    for (size_t i = 0; i < SONDE_COUNT_OF(commands); i++) {
        if (!strcmp(name, commands[i].name))
            return commands[i].run(argc, argv);
    }
    return refuse_command(name);
}

int main(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "--tabbed-help")) {
        sonde_help_use_tabs();
        argc--;
        argv++;
    }
    if (argc < 2) {
        sonde_say("no command given; try 'sonde run ./app', or see 'sonde --help'");
        return SONDE_EXIT_USAGE;
    }
    int status = dispatch(argc - 1, argv + 1);
    if (status == SONDE_EXIT_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        sonde_say("cannot write to standard output: %s", strerror(errno));
        return SONDE_EXIT_FAILURE;
    }
    return status;
}
