#include "adapters/mpi/front/samples.h"

#include "record/format_blocked.h"

static void (*_Atomic on_sample)(struct sonde_thread *thread);

void sonde_mpi_on_sample(void (*notice)(struct sonde_thread *thread))
{
    on_sample = notice;
}

void sonde_mpi_sampled(struct sonde_thread *thread, uint32_t node)
{
    struct sonde_rec_awaited *awaited = sonde_rec_awaited(thread->live);
    awaited->sampled_node = node;
    awaited->sampled_ticks = thread->live->last_ticks;
    if (on_sample)
        on_sample(thread);
}
