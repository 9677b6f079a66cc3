#include "cli/team.h"

#include "cli/args.h"
#include "cli/commands.h"

int sonde_assist(struct sonde_team *team, const char *directory, sonde_assistance *work,
                 const void *context)
{
    struct sonde_error error;
    struct sonde_run *run = sonde_run_open(directory, &error);
    if (run)
        run->team = team;
    bool done = run && (work(run, context, &error) || team->deserted);
    if (!done)
        sonde_say("%s", error.text);
    sonde_run_close(run);
    return done ? SONDE_EXIT_OK : SONDE_EXIT_FAILURE;
}
