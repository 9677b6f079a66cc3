/* One rank spawns another, and sends it 5 ints. */
#include "cases.h"

int main(int argc, char **argv)
{
    MPI_Comm other;
    (void)argc;
    start();
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
        MPI_Send(out, 5, MPI_INT, 0, 0, other);
    } else {
        MPI_Recv(in, ROOM, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
        show("child");
    }
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
