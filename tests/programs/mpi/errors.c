/* Erroneous calls, on one rank. They go to a handler that prints them or, with an argument, abort.
 */
#include "cases.h"

static void print_error(MPI_Comm *comm, int *error, ...)
{
    static int count;
    (void)comm, (void)error;
    printf("handler call %d\n", ++count);
}

static void print_class(const char *call, int error)
{
    int class;
    MPI_Error_class(error, &class);
    printf("%s: class %d\n", call, class);
}

#define TRY(call) print_class(#call, call)

CASE refused(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    TRY(MPI_Send(out, 1, MPI_INT, 99, 0, WORLD));
    TRY(MPI_Send(out, -1, MPI_INT, 0, 0, WORLD));
    TRY(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
    TRY(MPI_Send(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    TRY(MPI_Irecv(in, 1, MPI_INT, 99, 0, WORLD, &request));
    TRY(MPI_Bcast(out, 1, MPI_INT, 99, WORLD));
    TRY(MPI_Allreduce(out, in, 1, MPI_INT, MPI_OP_NULL, WORLD));
    TRY(MPI_Barrier(MPI_COMM_NULL));
    TRY(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    TRY(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE));
    TRY(MPI_Comm_free(&(MPI_Comm){MPI_COMM_NULL}));
    TRY(MPI_Type_free(&(MPI_Datatype){MPI_DATATYPE_NULL}));
}

CASE afterwards(void)
{
    MPI_Sendrecv(out, 2, MPI_INT, 0, 0, in, 2, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    (void)argv;
    start();
    MPI_Comm_create_errhandler(print_error, &handler);
    if (argc == 1) {
        MPI_Comm_set_errhandler(WORLD, handler);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    }
    RUN(refused);
    RUN(afterwards);
    return MPI_Finalize();
}
