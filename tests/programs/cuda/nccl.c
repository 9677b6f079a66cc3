/* With -DLIBRARY, a stand-in for NCCL in which the caller is rank 1 of 4. Else a program for it. */
#include <nccl.h>
#include <stdio.h>

#ifdef LIBRARY
ncclResult_t ncclCommCount(ncclComm_t comm, int *count)
{
    *count = 4;
    return ncclSuccess;
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int *rank)
{
    *rank = 1;
    return ncclSuccess;
}

static ncclResult_t succeed(void)
{
    return ncclSuccess;
}

ncclResult_t ncclSend(const void *sendbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    return peer < 4 ? succeed() : ncclInvalidArgument;
}

ncclResult_t ncclBcast(void *buff, size_t count, ncclDataType_t datatype, int root, ncclComm_t comm,
                       cudaStream_t stream)
{
    return ncclBroadcast(buff, buff, count, datatype, root, comm, stream);
}

#define SUCCEEDS(name) __typeof__(name) name __attribute__((alias("succeed")))
SUCCEEDS(ncclAllReduce);
SUCCEEDS(ncclAllGather);
SUCCEEDS(ncclReduceScatter);
SUCCEEDS(ncclReduce);
SUCCEEDS(ncclBroadcast);
SUCCEEDS(ncclRecv);
#else
int main(void)
{
    ncclAllReduce(NULL, NULL, 100, ncclFloat, ncclSum, NULL, NULL);
    ncclAllGather(NULL, NULL, 10, ncclDouble, NULL, NULL);
    ncclReduceScatter(NULL, NULL, 10, ncclHalf, ncclSum, NULL, NULL);
    for (int root = 0; root < 3; root++) {
        ncclReduce(NULL, NULL, 5, ncclInt64, ncclSum, root, NULL, NULL);
        ncclBroadcast(NULL, NULL, 7, ncclChar, root, NULL, NULL);
    }
    ncclBcast(NULL, 9, ncclChar, 1, NULL, NULL);
    ncclRecv(NULL, 3, ncclInt, 0, NULL, NULL);
    for (int peer = 3; peer <= 4; peer++)
        printf("%d\n", ncclSend(NULL, 6, ncclInt, peer, NULL, NULL));
}
#endif
