/* Call paths that are easy to get wrong. Built without frame pointers. */
#include "cases.h"

#include <alloca.h>

/* Keeps the compiler from knowing depths and sizes. */
static volatile int opaque;

CASE leaf(void)
{
    MPI_Barrier(WORLD); /* the leaf's call */
}

/* Both give the leaf the same return address and the same stack pointer. */
CASE left(void)
{
    leaf();
}

CASE right(void)
{
    leaf();
}

CASE descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        leaf();
}

CASE deep(void)
{
    descend(opaque + 200);
}

CASE too_deep(void)
{
    descend(opaque + 400);
}

/* Grows its frame until the stack pointer is at `bottom`, whoever called it. */
CASE elastic(const char *bottom)
{
    volatile char *room = alloca((size_t)((char *)__builtin_frame_address(0) - bottom));
    room[0] = 0;
    leaf();
}

CASE narrow(const char *bottom)
{
    elastic(bottom);
}

/* Its padding leaves the words of narrow's last call in place on the stack. */
CASE wide(const char *bottom)
{
    volatile char padding[512];
    padding[0] = 0;
    elastic(bottom + padding[0]);
}

static inline __attribute__((always_inline)) void inlined(void)
{
    MPI_Bcast(out, 1, MPI_INT, 0, WORLD); /* the inlined call */
}

static int compare(const void *one, const void *other)
{
    MPI_Allreduce(one, in, 1, MPI_INT, MPI_SUM, WORLD);
    return one < other;
}

static int forget(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    return MPI_Scan(out, in, 3, MPI_INT, MPI_SUM, WORLD);
}

CASE with_callbacks(void)
{
    int key;
    MPI_Comm copy;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, NULL);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_attr(copy, key, NULL);
    MPI_Comm_free(&copy);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL); /* Deleted by MPI_Finalize. */
}

int main(void)
{
    const char *bottom = (char *)__builtin_frame_address(0) - 4096;
    start();
    for (int i = 0; i < opaque + 30; i++) {
        left();
        if (i % 3 == 0)
            right();
        narrow(bottom);
        if (i % 2 == 0)
            wide(bottom);
        deep();
        too_deep();
    }
    inlined();
    qsort(out, 2, sizeof *out, compare);
    with_callbacks();
    return MPI_Finalize();
}
