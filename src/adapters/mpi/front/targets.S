#include "runtime/gate.inc"

RESOLVER sonde_mpi_target_unbound, sonde_mpi_bind
FORWARDER sonde_mpi_target_c, sonde_mpi_forward_c
FORWARDER sonde_mpi_target_fortran, sonde_mpi_forward_fortran
FORWARDER sonde_mpi_target_pcontrol, sonde_mpi_forward_pcontrol

/* dlsym's answer depends on its return address, so it is reached by a jump and never by a call. */
RESOLVER sonde_mpi_target_dlsym, sonde_mpi_route_dlsym
GATE dlsym, sonde_mpi_dlsym_gate
