/* Three ranks on a periodic 3 x 1 grid call each sort of MPI function. The call tree is deep on
 * its left, which tells Cube's order of inclusive values from a breadth-first one. */
#include <mpi.h>
#include <pthread.h>
#include <time.h>

static char out[300], in[300];

static void *work(void *unused)
{
    struct timespec used = {0};
    while (used.tv_nsec < 30000000 && !used.tv_sec)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

static void reduce(MPI_Comm comm)
{
    MPI_Reduce(out, in, 20, MPI_BYTE, MPI_BOR, 0, comm);
    MPI_Allreduce(out, in, 30, MPI_BYTE, MPI_BOR, comm);
    MPI_Allreduce(out, in, 30, MPI_BYTE, MPI_BOR, MPI_COMM_SELF);
    MPI_Scan(out, in, 40, MPI_BYTE, MPI_BOR, comm);
    MPI_Exscan(out, in, 50, MPI_BYTE, MPI_BOR, comm);
    MPI_Reduce_scatter_block(out, in, 60, MPI_BYTE, MPI_BOR, comm);
}

static void collectives(MPI_Comm comm)
{
    reduce(comm);
    for (int root = 0; root < 2; root++)
        MPI_Bcast(in, 10, MPI_BYTE, root, comm);
    MPI_Allgather(out, 70, MPI_BYTE, in, 70, MPI_BYTE, comm);
    MPI_Gather(out, 80, MPI_BYTE, in, 80, MPI_BYTE, 0, comm);
}

static void others(MPI_Comm comm, int rank)
{
    MPI_Win window;
    MPI_File file;
    void *base;
    MPI_Sendrecv(out, 100 + rank, MPI_BYTE, (rank + 1) % 3, 0, in, 300, MPI_BYTE, (rank + 2) % 3, 0,
                 comm, MPI_STATUS_IGNORE);
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, comm, &base, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 24, MPI_BYTE, (rank + 1) % 3, 0, 24, MPI_BYTE, window);
    MPI_Get(in, 16, MPI_BYTE, (rank + 1) % 3, 32, 16, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_File_open(comm, "grid.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, 200 * rank, out, 200, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 200 * rank, in, 90, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Comm grid;
    pthread_t thread;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &rank);
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){3, 1}, (int[]){1, 0}, 0, &grid);
    MPI_Comm_set_name(grid, "<a & \"b\">\x01\xff\xef\xbf\xbe");
    MPI_Comm_rank(grid, &rank);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    collectives(grid);
    others(grid, rank);
    MPI_Finalize();
    return 0;
}
