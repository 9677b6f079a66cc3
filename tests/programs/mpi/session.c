/* Uses the Sessions model alone: there is no MPI_Init, and no MPI_COMM_WORLD. For 2 ranks. */
#include "cases.h"

int main(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    if (rank == 1)
        MPI_Send(out, 3, MPI_INT, 0, 0, comm);
    else
        MPI_Recv(in, 3, MPI_INT, 1, 0, comm, MPI_STATUS_IGNORE);
    MPI_Group_free(&group);
    MPI_Comm_free(&comm);
    return MPI_Session_finalize(&session);
}
