/* Performance variables of MPI's tool interface.
 *
 * Only those on a list are opened: Open MPI also offers variables of components that are not in
 * use, and crashes when they are read. All on the list are Open MPI's, so this file speaks its ABI,
 * in which every handle is a pointer. */
#include "adapters/counters/source.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Open MPI's values. */
enum {
    SUCCESS = 0,
    CLASS_SIZE = 2,
    THREAD_MULTIPLE = 3,
    FORTRAN_COMM_WORLD = 0,
};

/* Each has an unsigned int for every peer in a communicator, and is never started or stopped. */
static const struct {
    const char *name, *about;
} offers[] = {
    {"pml_ob1_unexpected_msgq_length", "Open MPI: messages that arrived before their receive"},
    {"pml_ob1_posted_recvq_length", "Open MPI: receives that wait for a message of one sender"},
};

enum {
    OFFERS = SONDE_COUNT_OF(offers)
};

struct variable {
    struct sonde_counter *counter;
    void *handle;
    unsigned *values; /* set while it can be read */
    int count;
};

static struct {
    int (*initialized)(int *flag);
    int (*query_thread)(int *level);
    int (*init_thread)(int required, int *provided);
    int (*finalize)(void);
    int (*get_index)(const char *name, int variable_class, int *index);
    int (*session_create)(void **session);
    int (*session_free)(void **session);
    int (*handle_alloc)(void *session, int index, void *object, void **handle, int *count);
    int (*handle_free)(void *session, void **handle);
    int (*read)(void *session, void *handle, void *values);
    void *(*comm_f2c)(int comm);
} mpi;

static struct tool {
    struct variable variables[OFFERS];
    bool is_open;
    void *session;
    int thread_level;
    pthread_t main_thread;
} tool;

static void list(sonde_offer_visitor *visit, void *context)
{
    for (size_t i = 0; i < OFFERS; i++)
        visit(context, offers[i].name, offers[i].about, NULL);
}

static enum sonde_open_result open_counters(const char *name, struct sonde_error *error)
{
    (void)error;
    enum sonde_open_result result = SONDE_OPEN_UNKNOWN;
    for (size_t i = 0; i < OFFERS; i++) {
        if (*name && strcmp(name, offers[i].name) != 0)
            continue;
        tool.variables[i].counter = sonde_counter_define(&(struct sonde_counter_info){
            .source = "mpit", .name = offers[i].name, .flags = SONDE_COUNTER_GAUGE});
        result = SONDE_OPENED;
    }
    return result;
}

static bool bind_symbol(void *place, const char *name)
{
    return (*(void **)place = sonde_counters_symbol(name));
}

static bool bind_open_mpi(void)
{
    return sonde_counters_symbol("ompi_mpi_comm_world") &&
           bind_symbol(&mpi.comm_f2c, "PMPI_Comm_f2c") &&
           bind_symbol(&mpi.initialized, "PMPI_Initialized") &&
           bind_symbol(&mpi.query_thread, "PMPI_Query_thread") &&
           bind_symbol(&mpi.init_thread, "PMPI_T_init_thread") &&
           bind_symbol(&mpi.finalize, "PMPI_T_finalize") &&
           bind_symbol(&mpi.get_index, "PMPI_T_pvar_get_index") &&
           bind_symbol(&mpi.session_create, "PMPI_T_pvar_session_create") &&
           bind_symbol(&mpi.session_free, "PMPI_T_pvar_session_free") &&
           bind_symbol(&mpi.handle_alloc, "PMPI_T_pvar_handle_alloc") &&
           bind_symbol(&mpi.handle_free, "PMPI_T_pvar_handle_free") &&
           bind_symbol(&mpi.read, "PMPI_T_pvar_read");
}

/* Under another pml the variables of ob1 exist too, and follow a null pointer. */
static bool uses_ob1(void)
{
    const struct {
        int mca_version[3];
        char project[16];
        int project_version[3];
        char type[32];
        int type_version[3];
        char name[64];
    } *component = sonde_counters_symbol("mca_pml_base_selected_component");
    return component && !strncmp(component->type, "pml", sizeof component->type) &&
           !strncmp(component->name, "ob1", sizeof component->name);
}

/* Returns why not, or NULL. */
static const char *open_session(void)
{
    int has_world = 0;
    int provided = 0;
    if (!bind_open_mpi())
        return "the program's MPI is not Open MPI";
    if (mpi.initialized(&has_world) != SUCCESS || !has_world)
        return "the program has no MPI_COMM_WORLD";
    if (!uses_ob1())
        return "Open MPI does not use its pml ob1 in this job";
    /* Open MPI 4 makes the level that a tool asks for the program's own. */
    tool.main_thread = pthread_self();
    tool.is_open = mpi.query_thread(&tool.thread_level) == SUCCESS &&
                   mpi.init_thread(tool.thread_level, &provided) == SUCCESS;
    if (!tool.is_open || mpi.session_create(&tool.session) != SUCCESS)
        return "MPI's tool interface did not start";
    return NULL;
}

static bool open_variable(struct variable *variable, const char *name)
{
    int index = 0;
    /* The library's symbol is not the one in use if the program has a copy of it. */
    void *world = mpi.comm_f2c(FORTRAN_COMM_WORLD);
    return mpi.get_index(name, CLASS_SIZE, &index) == SUCCESS &&
           mpi.handle_alloc(tool.session, index, &world, &variable->handle, &variable->count) ==
               SUCCESS &&
           (variable->values = calloc((size_t)variable->count, sizeof *variable->values));
}

static void start(void)
{
    const char *cause = open_session();
    for (size_t i = 0; i < OFFERS; i++) {
        struct variable *variable = &tool.variables[i];
        if (variable->counter && (cause || !open_variable(variable, offers[i].name)))
            sonde_counter_fail(variable->counter, cause ? cause : "this Open MPI does not have it");
    }
}

static void stop(void)
{
    for (struct variable *variable = tool.variables; variable < tool.variables + OFFERS;
         variable++) {
        if (variable->handle)
            mpi.handle_free(tool.session, &variable->handle);
        free(variable->values);
        *variable = (struct variable){.counter = variable->counter};
    }
    if (tool.session)
        mpi.session_free(&tool.session);
    if (tool.is_open)
        mpi.finalize();
    tool.session = NULL;
    tool.is_open = false;
}

static void poll_counters(struct sonde_counter_reading *reading)
{
    if (tool.thread_level != THREAD_MULTIPLE && !pthread_equal(tool.main_thread, pthread_self()))
        return;
    for (size_t i = 0; i < OFFERS; i++) {
        const struct variable *variable = &tool.variables[i];
        if (!variable->values ||
            mpi.read(tool.session, variable->handle, variable->values) != SUCCESS)
            continue;
        uint64_t sum = 0;
        for (int peer = 0; peer < variable->count; peer++)
            sum += variable->values[peer];
        sonde_counter_put(reading, variable->counter, sum);
    }
}

static void on_moment(enum sonde_moment moment)
{
    if (moment == SONDE_MOMENT_PARALLEL_STARTED)
        start();
    else if (moment == SONDE_MOMENT_PARALLEL_ENDING)
        stop();
}

static void forget(void)
{
    tool = (struct tool){0};
}

const struct sonde_counter_source sonde_mpit_source = {
    .name = "mpit",
    .about = "Variables of MPI's tool interface, for MPI_COMM_WORLD",
    .list = list,
    .open = open_counters,
    .poll = poll_counters,
    .poll_place = SONDE_POLL_CALLS,
    .moment = on_moment,
    .forget = forget,
};
