/* What the kernel and the build allow of sampling, OpenMP, UCX and the exports. */
#include "adapters/ucx/versions.h"
#include "base/diag.h"
#include "cli/doctor.h"
#include "export/export.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static void report_source(const char *name, int failure, const char *use, const char *hint)
{
    struct sonde_error finding;
    sonde_fail(&finding, "the kernel refuses it: %s%s", strerror(failure), hint);
    sonde_doctor_line(name, !failure, failure ? finding.text : use);
}

static void check_timer(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_NONE};
    int failure = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0 ? 0 : errno;
    if (!failure)
        timer_delete(timer);
    report_source("sampling: timer", failure, "for rates up to that of the kernel's tick", "");
}

static void check_perf(void)
{
    struct perf_event_attr clock = {.size = PERF_ATTR_SIZE_VER0,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    int fd = (int)syscall(SYS_perf_event_open, &clock, 0L, -1L, -1L, PERF_FLAG_FD_CLOEXEC);
    int failure = fd < 0 ? errno : 0;
    if (!failure)
        close(fd);
    report_source("sampling: perf", failure, "for higher rates",
                  failure == EACCES ? "; kernel.perf_event_paranoid must be 2 or less" : "");
}

static void check_ucx(void)
{
    struct sonde_error finding;
    sonde_fail(&finding, "releases 1.%d to 1.%d", SONDE_UCX_OLDEST_MINOR, SONDE_UCX_NEWEST_MINOR);
    sonde_doctor_line("UCX", SONDE_HAS_UCX,
                      SONDE_HAS_UCX ? finding.text
                                    : "its headers were not found when sonde was built");
}

static void check_exports(void)
{
    for (const struct sonde_export_format *format = sonde_export_formats; format->name; format++) {
        struct sonde_error name;
        struct sonde_error finding;
        sonde_fail(&name, "export: %s", format->name);
        sonde_fail(&finding, "%s%s", format->lacks ? "sonde was built without " : "",
                   format->lacks ? format->lacks : format->about);
        sonde_doctor_line(name.text, !format->lacks, finding.text);
    }
}

void sonde_doctor_features(void)
{
    check_timer();
    check_perf();
    sonde_doctor_line("OpenMP", true, "GCC's libgomp, and runtimes with OMPT such as LLVM's");
    sonde_doctor_line("OpenSHMEM", SONDE_HAS_SHMEM,
                      SONDE_HAS_SHMEM ? "the C interface"
                                      : "no oshcc was found when sonde was built");
    sonde_doctor_line("--wrap", SONDE_CAN_WRAP,
                      SONDE_CAN_WRAP ? "calls into any shared library" : "it needs x86-64");
    sonde_doctor_line("consumers", true, "plugins built with sonde/consumer.h");
    sonde_doctor_annotations();
    sonde_doctor_line("I/O", true, "POSIX, C and C++ streams, Fortran units and MPI-IO");
    check_ucx();
    sonde_doctor_companions();
    sonde_doctor_accelerators();
    sonde_doctor_storage();
    check_exports();
}
