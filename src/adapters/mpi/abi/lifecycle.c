#include "adapters/mpi/abi/lifecycle.h"

#include "adapters/mpi/abi/identity.h"
#include "adapters/mpi/abi/sync.h"
#include "base/lock.h"
#include "runtime/span.h"
#include "runtime/store.h"

static atomic_int open_instances; /* the world and each session */
static atomic_bool world_seen;
static atomic_bool world_usable;

#ifdef MPI_SESSION_NULL
static struct sonde_lock sessions_lock;
static struct sonde_map sessions; /* the open ones */

static bool session_world_group(MPI_Group *group)
{
    bool found = false;
    sonde_lock(&sessions_lock);
    for (size_t i = 0; !found && i < sessions.capacity; i++) {
        found = sessions.slots[i].value &&
                sonde_mpi.Group_from_session_pset((MPI_Session)sessions.slots[i].a, "mpi://WORLD",
                                                  group) == MPI_SUCCESS;
    }
    sonde_unlock(&sessions_lock);
    return found;
}
#endif

bool sonde_mpi_world_group(MPI_Group *group)
{
    if (world_usable)
        return sonde_mpi.Comm_group(sonde_mpi.comm_world, group) == MPI_SUCCESS;
#ifdef MPI_SESSION_NULL
    return session_world_group(group);
#else
    return false;
#endif
}

static void learn_rank(struct sonde_rec_header *header)
{
    MPI_Group world;
    if (!sonde_mpi_world_group(&world))
        return;
    sonde_mpi.Group_size(world, &header->world_size);
    sonde_mpi.Group_rank(world, &header->rank);
    sonde_mpi.Group_free(&world);
}

static void open_instance(void)
{
    open_instances++;
    learn_rank(sonde_store_header());
    sonde_span_started();
}

void sonde_mpi_starting(void)
{
    sonde_sync_propose();
    sonde_span_starting();
}

void sonde_mpi_world_started(void)
{
    char processor[MPI_MAX_PROCESSOR_NAME + 1] = "";
    int length = 0;
    int level = MPI_THREAD_MULTIPLE;
    if (atomic_exchange(&world_seen, true))
        return;
    world_usable = true;
    sonde_mpi.Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE)
        sonde_mpi.concurrent = true;
    sonde_mpi.Get_processor_name(processor, &length);
    sonde_store_property("mpi.processor", processor);
    sonde_comms_predefine();
    open_instance();
    sonde_sync_agree();
}

void sonde_mpi_notice_world(void)
{
    int initialized = 0;
    if (world_seen || open_instances)
        return;
    if (sonde_mpi.Initialized(&initialized) == MPI_SUCCESS && initialized)
        sonde_mpi_world_started();
}

void sonde_mpi_ending(void)
{
    if (open_instances <= 1)
        sonde_span_ending();
}

void sonde_mpi_ended(void)
{
    sonde_clock_refresh(sonde_store_header());
    if (--open_instances <= 0)
        sonde_store_flag(SONDE_PROCESS_MPI_FINALIZED);
}

void sonde_mpi_world_ended(void)
{
    world_usable = false;
    sonde_mpi_ended();
}

#ifdef MPI_SESSION_NULL
void sonde_mpi_session_started(MPI_Session session)
{
    sonde_mpi.concurrent = true; /* each session has a thread level of its own */
    sonde_lock(&sessions_lock);
    sonde_map_put(&sessions, (uintptr_t)session, 0, 1);
    sonde_unlock(&sessions_lock);
    open_instance();
}

void sonde_mpi_session_ending(const MPI_Session *session)
{
    sonde_lock(&sessions_lock);
    bool was_open = session && sonde_map_remove(&sessions, (uintptr_t)*session, 0);
    sonde_unlock(&sessions_lock);
    if (was_open)
        sonde_mpi_ending();
}
#endif
