/* The program's Cartesian grids, and where its threads are in them. */
#include "adapters/annotations/annotations.h"

#include "record/format_user.h"
#include "runtime/store.h"

#include <string.h>

enum {
    MAX_TOPOLOGIES = 100,
    NAME_SIZE = 256
};

struct sonde_abi_topology {
    char name[NAME_SIZE];
    uint32_t axis_count, axes_given;
    struct sonde_rec_axis axes[SONDE_MAX_AXES];
    uint32_t id; /* 0 until it is in the record */
    struct sonde_abi_topology *next;
};

static struct sonde_abi_topology *_Atomic topologies;
/* By thread, and by a topology its entry, or by that topology's `axes_given` how many it gave. */
static struct sonde_map positions;

static void complain(const char *name, const char *fault)
{
    sonde_store_note("The topology \"%.100s\" lacks positions: %s.", name, fault);
}

/* Several threads may each define the same grid, so the first definition of a name holds. */
static struct sonde_abi_topology *find_or_add(const char *name, int axis_count)
{
    size_t count = 0;
    for (struct sonde_abi_topology *known = topologies; known; known = known->next, count++) {
        if (strcmp(known->name, name) == 0)
            return known;
    }
    if (axis_count < 1 || axis_count > SONDE_MAX_AXES || count == MAX_TOPOLOGIES) {
        sonde_store_note("The topology \"%.100s\" is left out: a process may have %d, each with 1 "
                         "to %d axes.",
                         name, MAX_TOPOLOGIES, SONDE_MAX_AXES);
        return NULL;
    }
    struct sonde_abi_topology *topology = sonde_user_alloc(sizeof *topology);
    if (topology) {
        sonde_user_copy(topology->name, sizeof topology->name, name, SIZE_MAX);
        topology->axis_count = (uint32_t)axis_count;
        topology->next = topologies;
        topologies = topology;
    }
    return topology;
}

struct sonde_abi_topology *sonde_user_topology(const char *name, size_t length, int axis_count)
{
    struct sonde_user_call call = sonde_user_call_begin();
    struct sonde_abi_topology *topology = NULL;
    if (call.thread) {
        char copy[NAME_SIZE];
        sonde_user_copy(copy, sizeof copy, name, length);
        sonde_user_lock();
        topology = find_or_add(copy, axis_count);
        sonde_user_unlock();
    }
    sonde_user_call_end(call);
    return topology;
}

/* Each thread's axes are counted apart, since several may be giving the same ones at once. */
static void add_axis(struct sonde_thread *thread, struct sonde_abi_topology *topology,
                     const struct sonde_rec_axis *axis)
{
    uint64_t key = (uintptr_t)&topology->axes_given;
    uint64_t given = sonde_map_get(&positions, key, thread->live->id);
    sonde_map_put(&positions, key, thread->live->id, given + 1);
    uint64_t index = given % topology->axis_count;
    if (index >= topology->axes_given)
        topology->axes[topology->axes_given++] = *axis;
    else if (memcmp(&topology->axes[index], axis, sizeof *axis) != 0)
        sonde_store_note("The topology \"%.100s\" was given other axes; its first ones hold.",
                         topology->name);
}

void sonde_user_axis(struct sonde_abi_topology *topology, const char *name, size_t length, int size,
                     int periodic)
{
    struct sonde_user_call call = sonde_user_call_begin();
    if (call.thread) {
        struct sonde_rec_axis axis = {size > 0 ? (uint32_t)size : 0, periodic != 0, ""};
        sonde_user_copy(axis.name, sizeof axis.name, name, length);
        sonde_user_lock();
        add_axis(call.thread, topology, &axis);
        sonde_user_unlock();
    }
    sonde_user_call_end(call);
}

static bool store_topology(struct sonde_abi_topology *topology)
{
    size_t length = strlen(topology->name);
    struct sonde_rec_topology *entry =
        sonde_store_begin(SONDE_REC_TOPOLOGY, sizeof *entry + length + 1, &topology->id);
    if (!entry)
        return false;
    entry->id = topology->id;
    entry->axis_count = topology->axis_count;
    memcpy(entry->axes, topology->axes, sizeof entry->axes);
    memcpy(entry->name, topology->name, length);
    sonde_store_commit();
    return true;
}

static const char *fault_of(const struct sonde_abi_topology *topology, int count,
                            const int *coordinates)
{
    if (topology->axes_given < topology->axis_count)
        return "not all of its axes were given";
    if (count != (int)topology->axis_count || !coordinates)
        return "coordinates were not one for each axis";
    for (int i = 0; i < count; i++) {
        if (coordinates[i] < 0 || (uint32_t)coordinates[i] >= topology->axes[i].size)
            return "coordinates lay outside it (they count from 0)";
    }
    return NULL;
}

static void place(uint32_t thread, struct sonde_abi_topology *topology, const int *coordinates)
{
    size_t size = topology->axis_count * sizeof *coordinates;
    struct sonde_rec_position *entry =
        (void *)sonde_map_get(&positions, (uintptr_t)topology, thread);
    if (entry) {
        memcpy(entry->coordinates, coordinates, size);
        return;
    }
    if ((!topology->id && !store_topology(topology)) ||
        !(entry = sonde_store_begin(SONDE_REC_POSITION, sizeof *entry, NULL)))
        return;
    entry->topology = topology->id;
    entry->thread = thread;
    memcpy(entry->coordinates, coordinates, size);
    sonde_store_commit();
    sonde_map_put(&positions, (uintptr_t)topology, thread, (uintptr_t)entry);
}

void sonde_user_position(struct sonde_abi_topology *topology, int count, const int *coordinates)
{
    struct sonde_user_call call = sonde_user_call_begin();
    if (call.thread) {
        sonde_user_lock();
        const char *fault = fault_of(topology, count, coordinates);
        if (fault)
            complain(topology->name, fault);
        else
            place(call.thread->live->id, topology, coordinates);
        sonde_user_unlock();
    }
    sonde_user_call_end(call);
}

void sonde_user_topologies_forget(void)
{
    positions = (struct sonde_map){0};
    for (struct sonde_abi_topology *topology = topologies; topology; topology = topology->next)
        topology->id = 0;
}
