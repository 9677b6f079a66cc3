#include "cli/doctor.h"
#include "cli/args.h"
#include "cli/commands.h"
#include "cli/install.h"
#include "record/codec.h"
#include "runtime/arch.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct check {
    const char *name;
    /* Describes what it found, and returns whether that is usable. */
    bool (*run)(const struct check *check, struct sonde_error *finding);
    bool essential;
    const char *module;   /* an adapter's file, from the library's folder */
    const char *lack;     /* why it may be missing, unless for want of mpi.h */
    const char *launcher; /* a program that only this adapter's MPI has */
};

static bool check_library(const struct check *check, struct sonde_error *finding)
{
    (void)check;
    char *library = sonde_find_library(finding);
    bool found = library != NULL;
    if (found)
        snprintf(finding->text, sizeof finding->text, "%s", library);
    free(library);
    return found;
}

static bool check_adapter(const struct check *check, struct sonde_error *finding)
{
    char *library = sonde_find_library(finding);
    if (!library)
        return false;
    char *adapter = sonde_beside_library(library, check->module);
    char *launcher = check->launcher ? sonde_find_program(check->launcher) : NULL;
    bool found = access(adapter, R_OK) == 0;
    const char *lack = check->lack ? check->lack : "its mpi.h was not found when sonde was built";
    if (!found && launcher)
        sonde_fail(finding, "no adapter for the MPI of %s; 'sonde add-mpi' builds one", launcher);
    else if (launcher)
        sonde_fail(finding, "%s, for the MPI of %s", adapter, launcher);
    else
        sonde_fail(finding, "%s", found ? adapter : lack);
    free(launcher);
    free(adapter);
    free(library);
    return found;
}

static bool check_clock(const struct check *check, struct sonde_error *finding)
{
    (void)check;
    snprintf(finding->text, sizeof finding->text, "%s",
             sonde_arch_ticks_invariant() ? "the cycle counter is invariant"
                                          : "CLOCK_MONOTONIC: the cycle counter is not invariant");
    return true;
}

static bool check_zstd(const struct check *check, struct sonde_error *finding)
{
    (void)check;
    const char *version = sonde_zstd_version();
    snprintf(finding->text, sizeof finding->text, "%s",
             version ? version : SONDE_ZSTD_LIBRARY " cannot be loaded; records are stored raw");
    return version != NULL;
}

static const struct check checks[] = {
    {"library", check_library, .essential = true},
    {"Open MPI", check_adapter, .module = "sonde/mpi-openmpi.so", .launcher = "ompi_info"},
    {"MPICH family", check_adapter, .module = "sonde/mpi-mpich.so", .launcher = "mpiexec.hydra"},
    {"MPI 5 ABI", check_adapter, .module = "sonde/mpi-abi.so", .launcher = "mpicc_abi"},
    {"OpenCL", check_adapter, .module = "sonde/opencl.so",
     .lack = "no CL/cl.h of OpenCL 3.0 was found when sonde was built"},
    {"clock", check_clock, .essential = true},
    {"zstd", check_zstd, .essential = false},
};

void sonde_doctor_line(const char *name, bool usable, const char *finding)
{
    printf("%-18s %-8s %s\n", name, usable ? "ok" : "missing", finding);
}

static int examine(void)
{
    int status = SONDE_EXIT_OK;
    puts("sonde " SONDE_VERSION);
    for (size_t i = 0; i < SONDE_COUNT_OF(checks); i++) {
        struct sonde_error finding;
        bool usable = checks[i].run(&checks[i], &finding);
        sonde_doctor_line(checks[i].name, usable, finding.text);
        if (!usable && checks[i].essential)
            status = SONDE_EXIT_FAILURE;
    }
    sonde_doctor_features();
    sonde_doctor_sources();
    return status;
}

int sonde_command_doctor(int argc, char **argv)
{
    static const struct sonde_flag flag = {"counters", 0, NULL, "List the names of all counters"};
    static const struct sonde_syntax syntax = {
        .usage = "doctor [--counters]",
        .about = "Says what this install can measure here, and why not.",
        .flags = &flag,
        .flag_count = 1,
    };
    struct sonde_args args = {.syntax = &syntax, .argc = argc, .argv = argv};
    bool lists_counters = false;
    while (sonde_args_next(&args)) {
        if (args.found == SONDE_OPERAND)
            sonde_args_refuse(&args, "unexpected argument '%s'", args.value);
        lists_counters = true;
    }
    if (args.stop)
        return args.status;
    if (!lists_counters)
        return examine();
    sonde_doctor_counters();
    return SONDE_EXIT_OK;
}
