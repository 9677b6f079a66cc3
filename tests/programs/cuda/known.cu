// Known kernels and copies: for a real device, for the stand-ins, and for a machine with no driver.
#include <cstdio>

constexpr int count = 1024;
static float values[count];

extern "C" __global__ void add_one(float *data)
{
    data[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

extern "C" __global__ void twice(float *data)
{
    data[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x] *= 2;
}

extern "C" __attribute__((noinline)) void iterate(float *data)
{
    for (int i = 0; i < 10; i++)
        add_one<<<4, 256>>>(data);
    cudaDeviceSynchronize();
}

// A graph of two kernels, launched three times.
extern "C" __attribute__((noinline)) void replay(float *data)
{
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t launchable = nullptr;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 2; i++)
        twice<<<dim3(4, 2), 128, 0, cudaStreamPerThread>>>(data);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&launchable, graph, 0);
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(launchable, cudaStreamPerThread);
    cudaDeviceSynchronize();
}

int main()
{
    float *data = nullptr;
    cudaFree(nullptr); // starts the driver
    cudaError_t result = cudaMalloc(&data, sizeof values);
    if (result != cudaSuccess) {
        std::printf("no device: %s\n", cudaGetErrorName(result));
        return 3;
    }
    cudaMemset(data, 0, sizeof values);
    cudaMemcpy(data, values, sizeof values, cudaMemcpyHostToDevice);
    iterate(data);
    replay(data);
    cudaMemcpy(values, data, sizeof values / 2, cudaMemcpyDeviceToHost);
    cudaFree(data);
    std::printf("result %g\n", values[0]);
}
