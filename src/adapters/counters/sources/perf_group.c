#include "adapters/counters/sources/perf_group.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    ABOVE_SELECT = 1024 /* the first descriptor that select cannot take */
};

/* Leaves the program its usual numbers, and at least half of those that it may have. */
static int move_high(int fd)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t lowest = limit.rlim_cur / 2 < ABOVE_SELECT ? limit.rlim_cur / 2 : ABOVE_SELECT;
    int moved = (int)syscall(SYS_fcntl, (long)fd, (long)F_DUPFD_CLOEXEC, (long)lowest);
    sonde_file_close(fd);
    return moved;
}

static bool control(int fd, unsigned long request, void *argument)
{
    return syscall(SYS_ioctl, (long)fd, request, argument) == 0;
}

static bool is_still_ours(const struct sonde_perf_group *group, size_t member)
{
    uint64_t id = 0;
    return control(group->fds[member], PERF_EVENT_IOC_ID, &id) && id == group->ids[member];
}

static bool add_member(struct sonde_perf_group *group, struct perf_event_attr event, pid_t tid)
{
    event.size = sizeof event;
    event.disabled = !group->size;
    event.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    long leader = group->size ? group->fds[0] : -1;
    int fd = (int)syscall(SYS_perf_event_open, &event, (long)tid, -1L, leader,
                          (long)PERF_FLAG_FD_CLOEXEC);
    if (fd < 0 || (fd = move_high(fd)) < 0)
        return false;
    if (!control(fd, PERF_EVENT_IOC_ID, &group->ids[group->size])) {
        sonde_file_close(fd);
        return false;
    }
    group->fds[group->size++] = fd;
    return true;
}

bool sonde_perf_group_open(struct sonde_perf_group *group, const struct perf_event_attr *events,
                           size_t size, pid_t tid)
{
    group->totals.last = (struct sonde_perf_reading){0};
    while (group->size < size && add_member(group, events[group->size], tid))
        continue;
    if (group->size == size && control(group->fds[0], PERF_EVENT_IOC_ENABLE, NULL))
        return true;
    sonde_perf_group_close(group);
    return false;
}

void sonde_perf_group_close(struct sonde_perf_group *group)
{
    int saved_errno = errno;
    for (; group->size; group->size--) {
        if (is_still_ours(group, group->size - 1))
            sonde_file_close(group->fds[group->size - 1]);
    }
    errno = saved_errno;
}

bool sonde_perf_group_read(struct sonde_perf_group *group)
{
    struct sonde_perf_reading now = {0};
    if (!group->size || !is_still_ours(group, 0) ||
        syscall(SYS_read, (long)group->fds[0], &now, sizeof now) <= 0 || now.size != group->size)
        return false;
    sonde_perf_totals_advance(&group->totals, &now);
    return true;
}

/* A stretch in which the group never had the hardware is taken to run at the mean rate so far. */
void sonde_perf_totals_advance(struct sonde_perf_totals *totals,
                               const struct sonde_perf_reading *now)
{
    const struct sonde_perf_reading *last = &totals->last;
    totals->scaled |= now->running < now->enabled;
    if (!now->running)
        return;
    uint64_t enabled = now->enabled - last->enabled;
    uint64_t running = now->running - last->running;
    for (size_t i = 0; i < now->size; i++) {
        uint64_t rise = now->counts[i] - last->counts[i];
        if (running < enabled) {
            double rate = running ? (double)rise / (double)running
                                  : (double)now->counts[i] / (double)now->running;
            rise += (uint64_t)(rate * (double)(enabled - running));
        }
        totals->counts[i] += rise;
    }
    totals->last = *now;
}

bool sonde_perf_is_clock(const struct perf_event_attr *event)
{
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config == PERF_COUNT_SW_TASK_CLOCK || event->config == PERF_COUNT_SW_CPU_CLOCK);
}

bool sonde_perf_happens_in_kernel(const struct perf_event_attr *event)
{
    return event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                 event->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

static bool can_open(const struct perf_event_attr *event)
{
    struct sonde_perf_group group = {0};
    bool opened = sonde_perf_group_open(&group, event, 1, 0);
    sonde_perf_group_close(&group);
    return opened;
}

static bool explain_refusal(const char *what, struct sonde_error *error)
{
    char level[16];
    if (sonde_file_text("/proc/sys/kernel/perf_event_paranoid", level, sizeof level) <= 0)
        return sonde_fail(error, "the system forbids %s", what);
    return sonde_fail(error, "the system forbids %s (kernel.perf_event_paranoid is %.*s)", what,
                      (int)strcspn(level, "\n"), level);
}

static bool explain(const struct perf_event_attr *event, int cause, struct sonde_error *error)
{
    static const struct perf_event_attr cycles = {.exclude_kernel = 1};
    if (cause == EACCES || cause == EPERM)
        return explain_refusal(event->exclude_kernel ? "perf events" : "counting in the kernel",
                               error);
    if (cause == ENOSYS)
        return sonde_fail(error, "the kernel has no perf events");
    if (cause != ENOENT && cause != EOPNOTSUPP && cause != ENODEV && cause != EINVAL)
        return sonde_fail(error, "%s", strerror(cause));
    if (event->type != PERF_TYPE_SOFTWARE && event->type < PERF_TYPE_MAX && !can_open(&cycles))
        return sonde_fail(error, "this machine has no hardware counters");
    return sonde_fail(error, "this machine cannot count it for a thread");
}

bool sonde_perf_admit(struct perf_event_attr *event, struct sonde_error *error)
{
    if (event->exclude_kernel && sonde_perf_happens_in_kernel(event))
        return sonde_fail(error, "it happens only in the kernel, which it excludes");
    if (can_open(event))
        return true;
    if ((errno != EACCES && errno != EPERM) || event->exclude_kernel || event->exclude_user ||
        sonde_perf_happens_in_kernel(event))
        return explain(event, errno, error);
    event->exclude_kernel = 1;
    if (can_open(event))
        return true;
    /* Some units cannot tell the kernel from user code. */
    if (errno == EINVAL && event->type >= PERF_TYPE_MAX)
        return explain_refusal("counting in the kernel", error);
    return explain(event, errno, error);
}
