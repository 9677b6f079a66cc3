/* Follows the lives of threads, which the threads feature needs too, and samples them. */
#include "adapters/sampling/life.h"
#include "adapters/sampling/sampler.h"
#include "runtime/process.h"
#include "runtime/unwind/modules.h"

static void start(void)
{
    if (sonde_process_options()->features & SONDE_FEATURE_SAMPLING)
        sonde_sampler_start();
}

static void on_moment(enum sonde_moment moment)
{
    sonde_lives_tell(moment);
    if (moment == SONDE_MOMENT_PARALLEL_STARTED)
        sonde_modules_refresh();
    else if (moment == SONDE_MOMENT_FINISH)
        sonde_sampler_finish();
}

static void start_thread(struct sonde_thread *thread)
{
    sonde_life_begin(thread);
    sonde_sampler_start_thread(thread);
}

static void end_thread(struct sonde_thread *thread)
{
    sonde_sampler_end_thread();
    sonde_life_end(thread);
}

const struct sonde_adapter sonde_sampling_adapter = {
    .feature = SONDE_FEATURE_SAMPLING | SONDE_FEATURE_THREADS,
    .start = start,
    .moment = on_moment,
    .forget = sonde_sampler_forget,
    .thread_start = start_thread,
    .thread_end = end_thread,
};
