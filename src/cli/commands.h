/* The commands of sonde, one to a file. argv[0] is the command's name; the result is the exit
 * status. The table in main.c lists them. */
#ifndef SONDE_CLI_COMMANDS_H
#define SONDE_CLI_COMMANDS_H

int sonde_command_run(int argc, char **argv);
int sonde_command_report(int argc, char **argv);
int sonde_command_export(int argc, char **argv);
int sonde_command_doctor(int argc, char **argv);
int sonde_command_leave_mpip(int argc, char **argv);

#endif
