/* The part of OMPT, the tool interface of the OpenMP standard (5.0 to 5.2), that sonde uses. GCC
 * has no header for it. */
#ifndef SONDE_ADAPTERS_OPENMP_OMPT_H
#define SONDE_ADAPTERS_OPENMP_OMPT_H

#include "base/compiler.h"

#include <stdint.h>

union ompt_data {
    uint64_t value;
    void *pointer;
};

struct ompt_frame {
    union ompt_data exit_frame, enter_frame;
    int exit_frame_flags, enter_frame_flags;
};

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup(const char *name);
typedef int ompt_set_callback(int event, ompt_function *callback);

struct ompt_tool {
    int (*initialize)(ompt_lookup *lookup, int initial_device, union ompt_data *tool_data);
    void (*finalize)(union ompt_data *tool_data);
    union ompt_data tool_data;
};

SONDE_EXPORT struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime);

#define SONDE_OMPT_TAKEN "OpenMP is not measured: the program has an OMPT tool of its own"

enum ompt_event {
    OMPT_ON_PARALLEL_BEGIN = 3,
    OMPT_ON_TASK_CREATE = 5,
    OMPT_ON_TASK_SCHEDULE = 6,
    OMPT_ON_IMPLICIT_TASK = 7,
    OMPT_ON_SYNC_REGION_WAIT = 16,
    OMPT_ON_WORK = 20,
    OMPT_ON_MUTEX_ACQUIRE = 26,
    OMPT_ON_MUTEX_ACQUIRED = 27,
    OMPT_ON_REDUCTION = 31,
};

enum ompt_endpoint {
    OMPT_BEGIN = 1,
    OMPT_END,
};

enum ompt_flag {
    OMPT_PARALLEL_INVOKER_PROGRAM = 0x1,
    OMPT_PARALLEL_LEAGUE = 0x40000000,
    OMPT_TASK_INITIAL = 0x1,
    OMPT_TASK_EXPLICIT = 0x4,
    OMPT_TASK_UNDEFERRED = 0x08000000,
};

enum ompt_sync {
    OMPT_SYNC_BARRIER = 1,
    OMPT_SYNC_BARRIER_IMPLICIT,
    OMPT_SYNC_BARRIER_EXPLICIT,
    OMPT_SYNC_BARRIER_IMPLEMENTATION,
    OMPT_SYNC_TASKWAIT,
    OMPT_SYNC_TASKGROUP,
    OMPT_SYNC_REDUCTION,
    OMPT_SYNC_BARRIER_WORKSHARE,
    OMPT_SYNC_BARRIER_PARALLEL,
    OMPT_SYNC_BARRIER_TEAMS,
};

enum ompt_work {
    OMPT_WORK_LOOP = 1,
    OMPT_WORK_SECTIONS,
    OMPT_WORK_SINGLE_EXECUTOR,
    OMPT_WORK_TASKLOOP = 7,
    OMPT_WORK_LOOP_STATIC = 10,
    OMPT_WORK_LOOP_DYNAMIC,
    OMPT_WORK_LOOP_GUIDED,
    OMPT_WORK_LOOP_OTHER,
};

enum ompt_mutex {
    OMPT_MUTEX_CRITICAL = 5,
    OMPT_MUTEX_ATOMIC,
    OMPT_MUTEX_ORDERED,
};

enum ompt_task_status {
    OMPT_TASK_COMPLETE = 1,
    OMPT_TASK_YIELD,
    OMPT_TASK_CANCEL,
    OMPT_TASK_DETACH,
    OMPT_TASK_EARLY_FULFILL,
    OMPT_TASK_LATE_FULFILL,
    OMPT_TASK_SWITCH,
};

#endif
