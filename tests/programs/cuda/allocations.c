/* Holds one block at a time, while so many kernels pass that its free comes in a later buffer. */
#include <cuda_runtime_api.h>

int main(void)
{
    for (int block = 0; block < 3; block++) {
        void *data = NULL;
        cudaMalloc(&data, 1000);
        for (int i = 0; i < 1500; i++)
            cudaLaunchKernel(NULL, (dim3){1, 1, 1}, (dim3){32, 1, 1}, NULL, 0, NULL);
        cudaFree(data);
    }
}
