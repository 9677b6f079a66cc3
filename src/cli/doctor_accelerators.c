/* Which programming models of accelerators the build serves. */
#include "base/compiler.h"
#include "cli/doctor.h"

#include <stddef.h>

void sonde_doctor_accelerators(void)
{
    static const struct {
        const char *name;
        bool built;
        const char *finding;
    } models[] = {
        {"CUDA", SONDE_HAS_CUPTI, "calls, kernels and copies, where a driver and CUPTI are found"},
        {"NCCL", SONDE_HAS_NCCL, "calls with their bytes"},
        {"NVTX", SONDE_HAS_NVTX, "ranges"},
        {"HIP", SONDE_HAS_HIP, "calls, launches and bytes, without times on the device"},
        {"ROCTx", true, "ranges"},
        {"Kokkos", SONDE_HAS_KOKKOS, "kernels, regions, fences, copies and allocations"},
        {"OpenACC", SONDE_HAS_OPENACC, "constructs, launches and bytes"},
        {"OpenMP target", true, "where the runtime reports it, as LLVM's does from release 17"},
    };
    for (size_t i = 0; i < SONDE_COUNT_OF(models); i++) {
        sonde_doctor_line(models[i].name, models[i].built,
                          models[i].built ? models[i].finding
                                          : "its headers were not found when sonde was built");
    }
}
