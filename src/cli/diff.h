#ifndef SONDE_CLI_DIFF_H
#define SONDE_CLI_DIFF_H

/* As in commands.h. */
int sonde_command_diff(int argc, char **argv);

#endif
