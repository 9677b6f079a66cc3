/* sonde top: watches a running job. */
#ifndef SONDE_CLI_TOP_H
#define SONDE_CLI_TOP_H

int sonde_command_top(int argc, char **argv);

#endif
