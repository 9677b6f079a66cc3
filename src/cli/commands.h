/* The commands of sonde, one to a file. argv[0] is the command's name; the result is the exit
 * status. The table in main.c lists them. */
#ifndef SONDE_CLI_COMMANDS_H
#define SONDE_CLI_COMMANDS_H

int sonde_command_run(int argc, char **argv);
int sonde_command_report(int argc, char **argv);
int sonde_command_top(int argc, char **argv);
int sonde_command_export(int argc, char **argv);
int sonde_command_diff(int argc, char **argv);
int sonde_command_cc(int argc, char **argv);
int sonde_command_score(int argc, char **argv);
int sonde_command_doctor(int argc, char **argv);
int sonde_command_add_mpi(int argc, char **argv);

/* Not for users: measured processes run these. */

/* `sonde --leave-mpip RUN` leaves what MPIP and SCOREP_EXPERIMENT_DIRECTORY ask for. */
int sonde_command_leave_mpip(int argc, char **argv);

/* `sonde --list-excluded FILTER BINARY` writes where each excluded function starts, as 64-bit
 * words. */
int sonde_command_list_excluded(int argc, char **argv);

#endif
