/* Three PEs, each of which accesses the next. Every result is checked. */
#include <assert.h>
#include <shmem.h>
#include <stdio.h>

static long flag, counter, lock;
static long syncs[4][SHMEM_SYNC_SIZE];

__attribute__((noinline)) static void access_next(double *heap, int me, int next)
{
    static long double wide;
    double local[100] = {me};
    shmem_ctx_t context;
    for (int i = 0; i < 5; i++)
        shmem_double_put(heap, local, 100, next);
    shmem_putmem_nbi(heap + 100, local, 24, next);
    shmem_iput32(heap + 110, local, 2, 1, 3, next);
    shmem_longdouble_p(&wide, me + 0.5L, next);
    shmem_quiet();
    assert(shmem_longdouble_g(&wide, next) == me + 0.5L);
    assert(shmem_double_g(heap, next) == me);
    shmem_get128(local, heap, 4, next);
    assert(shmem_ctx_create(0, &context) == 0);
    shmem_ctx_int_put(context, (int *)(heap + 120), &me, 1, next);
    shmem_ctx_destroy(context);

    shmem_long_atomic_add(&counter, 5, next);
    shmem_fence();
    assert(shmem_long_atomic_fetch_inc(&counter, next) == 5);
    assert(shmem_long_atomic_compare_swap(&counter, 6, 9, next) == 6);
    assert(shmem_long_atomic_fetch(&counter, next) == 9);
    shmem_long_p(&flag, 1, next);
    shmem_quiet();
    shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
    assert(shmem_long_test(&flag, SHMEM_CMP_EQ, 1));
}

__attribute__((noinline)) static void collectives(int me)
{
    static long in[6], out[6], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];
    in[0] = me + 1;
    shmem_barrier_all();
    shmem_long_sum_to_all(out, in, 2, 0, 0, 3, work, syncs[0]);
    assert(out[0] == 6);
    shmem_barrier_all();
    shmem_fcollect64(out, in, 1, 0, 0, 3, syncs[1]);
    assert(out[2] == 3);
    shmem_barrier_all();
    shmem_alltoall64(out, in, 2, 0, 0, 3, syncs[2]);
    shmem_barrier_all();
    if (me != 1) /* from PE 2, the second of the set */
        shmem_broadcast32(out, in, 10, 1, 0, 1, 2, syncs[3]);
}

int main(void)
{
    for (int i = 0; i < 4 * SHMEM_SYNC_SIZE; i++)
        syncs[i / SHMEM_SYNC_SIZE][i % SHMEM_SYNC_SIZE] = SHMEM_SYNC_VALUE;
    shmem_init();
    int me = shmem_my_pe();
    double *heap = shmem_malloc(1024);
    assert(shmem_calloc(10, 30)); /* a leak */
    access_next(heap, me, (me + 1) % 3);
    shmem_set_lock(&lock);
    shmem_clear_lock(&lock);
    collectives(me);
    shmem_free(heap);
    printf("PE %d is done\n", me);
    shmem_finalize();
}
