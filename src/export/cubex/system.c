#include "export/cubex/cube.h"

#include "base/option_scorep.h"

#include <stdlib.h>

static int by_host(const void *a, const void *b)
{
    const struct sonde_rank *first = *(const struct sonde_rank *const *)a;
    const struct sonde_rank *second = *(const struct sonde_rank *const *)b;
    return SONDE_COMPARE(sonde_pair(first->host, first->number),
                         sonde_pair(second->host, second->number));
}

/* In the order of the document, so that readers which go by either agree. */
void sonde_cube_number_locations(struct sonde_cube *cube)
{
    const struct sonde_run *run = cube->run;
    for (size_t id = 1; id < run->function_count; id++)
        cube->has_devices |= run->functions[id].kind == SONDE_KIND_DEVICE;
    cube->ranks = sonde_pool_alloc(&cube->pool, run->rank_count, sizeof(struct sonde_rank *));
    cube->first_location = sonde_pool_alloc(&cube->pool, run->rank_count, sizeof(uint32_t));
    for (size_t i = 0; i < run->rank_count; i++)
        cube->ranks[i] = &run->ranks[i];
    qsort(cube->ranks, run->rank_count, sizeof(struct sonde_rank *), by_host);
    for (size_t i = 0; i < run->rank_count; i++) {
        cube->first_location[cube->ranks[i] - run->ranks] = cube->location_count;
        cube->location_count += cube->ranks[i]->thread_count + cube->has_devices;
    }
}

static void write_rank(const struct sonde_cube *cube, FILE *out, size_t id)
{
    const struct sonde_rank *rank = cube->ranks[id];
    fprintf(out, "<locationgroup Id=\"%zu\">\n<name>%s %u</name>\n<rank>%u</rank>\n", id,
            cube->run->uses_mpi ? "MPI Rank" : "Process", rank->number, rank->number);
    fputs("<type>process</type>\n", out);
    for (uint32_t thread = 0; thread < rank->thread_count + cube->has_devices; thread++) {
        bool is_device = thread == rank->thread_count;
        fprintf(out, "<location Id=\"%u\">\n<name>", sonde_cube_location(cube, rank, thread));
        if (is_device || !thread)
            fputs(is_device ? "Devices" : "Master thread", out);
        else
            fprintf(out, "Thread %u", thread);
        fprintf(out, "</name>\n<rank>%u</rank>\n<type>%s</type>\n</location>\n", thread,
                is_device ? "gpu" : "thread");
    }
    fputs("</locationgroup>\n", out);
}

static void write_machine(const struct sonde_cube *cube, FILE *out)
{
    const struct sonde_run *run = cube->run;
    const char *machine = sonde_scorep_text("MACHINE_NAME");
    sonde_cube_text(out, "<systemtreenode Id=\"0\">\n<name>machine ", machine ? machine : "Linux",
                    "</name>\n<class>machine</class>\n");
    for (size_t host = 0, next = 0; host < run->host_count; host++) {
        fprintf(out, "<systemtreenode Id=\"%zu\">\n", host + 1);
        sonde_cube_text(out, "<name>node ", run->hosts[host], "</name>\n<class>node</class>\n");
        for (; next < run->rank_count && cube->ranks[next]->host == host; next++)
            write_rank(cube, out, next);
        fputs("</systemtreenode>\n", out);
    }
    fputs("</systemtreenode>\n", out);
}

static void begin_grid(FILE *out, const char *name, uint32_t dimensions)
{
    sonde_cube_text(out, "<cart name=\"", name, "\"");
    fprintf(out, " ndims=\"%u\">\n", dimensions);
}

static void write_dimension(FILE *out, const char *name, long size, bool periodic)
{
    sonde_cube_text(out, "<dim name=\"", name, "\"");
    fprintf(out, " size=\"%ld\" periodic=\"%s\"/>\n", size, periodic ? "true" : "false");
}

static void write_thread_grid(const struct sonde_cube *cube, FILE *out)
{
    const struct sonde_run *run = cube->run;
    uint32_t most = 0;
    for (size_t i = 0; i < run->rank_count; i++)
        most = run->ranks[i].thread_count > most ? run->ranks[i].thread_count : most;
    begin_grid(out, "Process x Thread", 2);
    write_dimension(out, "Process", run->size, false);
    write_dimension(out, "Thread", most, false);
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        for (uint32_t thread = 0; thread < rank->thread_count; thread++)
            fprintf(out, "<coord locId=\"%u\">%u %u</coord>\n",
                    sonde_cube_location(cube, rank, thread), rank->number, thread);
    }
    fputs("</cart>\n", out);
}

/* `entries` has each rank's own view of each communicator. */
static void write_mpi_grid(const struct sonde_cube *cube, FILE *out, uint32_t id,
                           const struct sonde_map *entries)
{
    const struct sonde_comm *comm = &cube->run->comms[id];
    char name[64];
    snprintf(name, sizeof name, "MPI Cartesian topology %u", id);
    begin_grid(out, comm->name ? comm->name : name, comm->dimension_count);
    for (uint32_t d = 0; d < comm->dimension_count; d++) {
        snprintf(name, sizeof name, "dimension %u", d);
        write_dimension(out, name, comm->dimensions[d].size, comm->dimensions[d].periodic);
    }
    for (uint32_t i = 0; i < comm->member_count; i++) {
        const struct sonde_rec_comm *own = sonde_map_get_pointer(entries, comm->members[i], id);
        if (!own || own->dimension_count != comm->dimension_count)
            continue;
        const struct sonde_rank *rank = sonde_run_rank(cube->run, comm->members[i]);
        fprintf(out, "<coord locId=\"%u\">", sonde_cube_location(cube, rank, 0));
        for (uint32_t d = 0; d < own->dimension_count; d++)
            fprintf(out, "%s%d", d ? " " : "", own->dimensions[d].coordinate);
        fputs("</coord>\n", out);
    }
    fputs("</cart>\n", out);
}

static void write_mpi_grids(const struct sonde_cube *cube, FILE *out)
{
    const struct sonde_run *run = cube->run;
    struct sonde_map entries = {0};
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        for (size_t i = 0; i < rank->process->comm_count; i++) {
            const struct sonde_local_comm *local = &rank->process->comms[i];
            if (local->entry->dimension_count)
                sonde_map_set_pointer(&entries, rank->number, local->comm, local->entry);
        }
    }
    for (uint32_t id = 1; id < run->comm_count; id++) {
        if (run->comms[id].dimension_count)
            write_mpi_grid(cube, out, id, &entries);
    }
    sonde_map_free(&entries);
}

static void write_user_grid(const struct sonde_cube *cube, FILE *out,
                            const struct sonde_topology *grid)
{
    begin_grid(out, grid->name, grid->axis_count);
    for (uint32_t d = 0; d < grid->axis_count; d++)
        write_dimension(out, grid->axes[d].name, grid->axes[d].size, grid->axes[d].periodic);
    for (size_t i = 0; i < grid->position_count; i++) {
        const struct sonde_position *position = &grid->positions[i];
        fprintf(out, "<coord locId=\"%u\">",
                sonde_cube_location(cube, position->rank, position->thread));
        for (uint32_t d = 0; d < grid->axis_count; d++)
            fprintf(out, "%s%u", d ? " " : "", position->coordinates[d]);
        fputs("</coord>\n", out);
    }
    fputs("</cart>\n", out);
}

void sonde_cube_write_system(const struct sonde_cube *cube, FILE *out)
{
    fputs("<system>\n", out);
    write_machine(cube, out);
    fputs("<topologies>\n", out);
    write_thread_grid(cube, out);
    write_mpi_grids(cube, out);
    for (size_t i = 0; i < cube->topologies.count; i++)
        write_user_grid(cube, out, &cube->topologies.list[i]);
    fputs("</topologies>\n</system>\n", out);
}
