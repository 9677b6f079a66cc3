/* Frames pass down a pipeline with one stage on each rank.
 *
 * The first stage decodes them, which costs several times as much as the filter that every stage
 * applies. Each later stage waits for the one before it, but the cause is always the decoder. */
#include <mpi.h>
#include <stdio.h>

enum {
    PIXELS = 4096,
    FRAMES = 600,
};

static double frame[PIXELS];

static void decode(unsigned seed)
{
    for (int i = 0; i < PIXELS; i++) {
        for (int round = 0; round < 200; round++)
            seed = (seed ^ seed >> 15) * 2654435761U + 1;
        frame[i] = seed % 256;
    }
}

static void filter(void)
{
    for (int pass = 0; pass < 20; pass++) {
        for (int i = 1; i < PIXELS; i++)
            frame[i] = (frame[i - 1] + frame[i]) / 2;
    }
}

static void take_frame(int from)
{
    MPI_Recv(frame, PIXELS, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void pass_frame(int to)
{
    MPI_Send(frame, PIXELS, MPI_DOUBLE, to, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double brightness = 0;
    for (unsigned number = 0; number < FRAMES; number++) {
        if (rank == 0)
            decode(number);
        else
            take_frame(rank - 1);
        filter();
        if (rank < ranks - 1)
            pass_frame(rank + 1);
        brightness += frame[PIXELS / 2];
    }
    if (rank == ranks - 1)
        printf("Mean brightness of %d frames: %.3f\n", FRAMES, brightness / FRAMES);
    MPI_Finalize();
    return 0;
}
