#ifndef SONDE_CLI_ADD_MPI_H
#define SONDE_CLI_ADD_MPI_H

int sonde_command_add_mpi(int argc, char **argv);

#endif
