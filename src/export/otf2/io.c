/* Files, their handles, and the records of I/O. */
#include "export/otf2/archive.h"

#include "analysis/files.h"
#include "base/alloc.h"

#include <stdlib.h>

/* A descriptor and the stream on it are two handles, since each has one paradigm. */
struct handle {
    OTF2_IoFileRef file;
    OTF2_IoHandleRef parent;
    uint8_t interface;
    uint8_t access; /* enum sonde_io_access: what was done with one whose opening is not shown */
    bool created, destroyed;
};

struct sonde_otf2_io {
    struct sonde_run *run;
    struct sonde_file *files;
    struct sonde_map file_numbers; /* by path */
    struct sonde_map known_files;  /* 1 + the number, by process and the record's id */
    struct handle *handles;
    struct sonde_map handle_numbers; /* by process, and the record's id with the interface */
    struct sonde_map mpi_handles;    /* 1 + the latest, by process and file */
};

/* One event in its place. */
struct step {
    struct sonde_otf2_io *io;
    const struct sonde_lane *lane;
    const struct sonde_event *event;
    union sonde_io_key key;
    OTF2_IoFileRef file;
    OTF2_EvtWriter *writer;
    OTF2_TimeStamp time;
};

static void learn_files(void *context, const struct sonde_rank_data *data)
{
    struct sonde_otf2_io *io = context;
    for (const struct sonde_process *each = data->rank->process; each; each = each->next) {
        size_t count = 0;
        struct sonde_file *files = sonde_process_files(io->run, each, &count);
        for (size_t id = 1; id < count; id++) {
            if (files[id].kind == SONDE_FILE_NONE)
                continue;
            size_t known = io->file_numbers.count;
            uint32_t number = sonde_map_number(&io->file_numbers, (uintptr_t)files[id].path, 0);
            if (number > known)
                io->files = sonde_grow(io->files, known, sizeof *io->files);
            if (!io->files[number - 1].file_system)
                io->files[number - 1] = files[id];
            sonde_map_set(&io->known_files, (uintptr_t)each, id, number);
        }
        free(files);
    }
}

bool sonde_otf2_open_io(struct sonde_otf2 *otf2)
{
    struct sonde_run *run = otf2->timeline.run;
    otf2->io = sonde_calloc(1, sizeof *otf2->io);
    otf2->io->run = run;
    for (size_t id = 1; id < run->function_count; id++) {
        if (otf2->calls[id].role == OTF2_REGION_ROLE_FILE_IO)
            return sonde_run_visit(run, learn_files, otf2->io, otf2->error);
    }
    return true;
}

void sonde_otf2_free_io(struct sonde_otf2_io *io)
{
    if (!io)
        return;
    sonde_map_free(&io->file_numbers);
    sonde_map_free(&io->known_files);
    sonde_map_free(&io->handle_numbers);
    sonde_map_free(&io->mpi_handles);
    free(io->files);
    free(io->handles);
    free(io);
}

void sonde_otf2_put_handles(const struct sonde_otf2_io *io, struct sonde_letter *letter)
{
    sonde_letter_put(letter, io->handle_numbers.count);
    for (size_t id = 0; id < io->handle_numbers.count; id++)
        sonde_letter_put_bytes(letter, &io->handles[id], sizeof *io->handles);
}

uint32_t sonde_otf2_take_handles(struct sonde_otf2_io *io, struct sonde_letter *letter,
                                 uint32_t *first)
{
    uint32_t count = (uint32_t)sonde_letter_take(letter);
    *first = (uint32_t)io->handle_numbers.count;
    for (uint32_t id = *first; id < *first + count; id++) {
        sonde_map_number(&io->handle_numbers, 0, id);
        io->handles = sonde_grow(io->handles, id, sizeof *io->handles);
        sonde_letter_take_bytes(letter, &io->handles[id], sizeof *io->handles);
        if (io->handles[id].parent != OTF2_UNDEFINED_IO_HANDLE)
            io->handles[id].parent += *first;
    }
    return count;
}

static uint64_t handle_key(uint64_t id, unsigned interface)
{
    return id * SONDE_IO_INTERFACES + interface;
}

static OTF2_IoHandleRef handle_of(const struct step *step, uint64_t id)
{
    struct sonde_otf2_io *io = step->io;
    uintptr_t process = (uintptr_t)step->lane->process;
    size_t known = io->handle_numbers.count;
    uint32_t number =
        sonde_map_number(&io->handle_numbers, process, handle_key(id, step->key.interface));
    if (number <= known)
        return number - 1;
    uint64_t outer = step->key.flags & SONDE_IO_BENEATH_MPI
                         ? sonde_map_get(&io->mpi_handles, process, step->file)
                         : 0;
    io->handles = sonde_grow(io->handles, known, sizeof *io->handles);
    io->handles[known] =
        (struct handle){.file = step->file,
                        .parent = outer ? (OTF2_IoHandleRef)outer - 1 : OTF2_UNDEFINED_IO_HANDLE,
                        .interface = step->key.interface};
    if (step->key.interface == SONDE_IO_MPI)
        sonde_map_set(&io->mpi_handles, process, step->file, number);
    return number - 1;
}

static OTF2_IoAccessMode mode_of(uint64_t access)
{
    if (!(access & SONDE_IO_MAY_WRITE))
        return OTF2_IO_ACCESS_MODE_READ_ONLY;
    return access & SONDE_IO_MAY_READ ? OTF2_IO_ACCESS_MODE_READ_WRITE
                                      : OTF2_IO_ACCESS_MODE_WRITE_ONLY;
}

/* A stream that is made of a descriptor is no duplicate to OTF2, but a new handle. */
static void create(const struct step *step)
{
    const struct sonde_event *event = step->event;
    bool is_copy = step->key.operation == SONDE_IO_DUPLICATE &&
                   step->key.interface == SONDE_IO_POSIX && event->tag > 0;
    OTF2_IoHandleRef original = is_copy ? handle_of(step, (uint64_t)event->tag) : 0;
    size_t known = step->io->handle_numbers.count;
    OTF2_IoHandleRef handle = handle_of(step, event->id);
    if (handle < known)
        return;
    step->io->handles[handle].created = true;
    OTF2_IoStatusFlag status =
        event->count & SONDE_IO_APPENDS ? OTF2_IO_STATUS_FLAG_APPEND : OTF2_IO_STATUS_FLAG_NONE;
    if (is_copy)
        OTF2_EvtWriter_IoDuplicateHandle(step->writer, NULL, step->time, original, handle, status);
    else
        OTF2_EvtWriter_IoCreateHandle(step->writer, NULL, step->time, handle, mode_of(event->count),
                                      OTF2_IO_CREATION_FLAG_NONE, status);
}

static void defer(struct sonde_otf2 *otf2, const struct step *step,
                  struct sonde_otf2_io_end pending)
{
    const struct sonde_lane *lane = step->lane;
    struct sonde_otf2_location *location = sonde_otf2_lane(otf2, lane);
    pending.node = lane->stack[lane->depth - 1].node;
    location->io_ends = sonde_grow(location->io_ends, location->io_end_count, sizeof pending);
    location->io_ends[location->io_end_count++] = pending;
}

/* Closing a stream closes its descriptor. */
static void destroy(struct sonde_otf2 *otf2, const struct step *step)
{
    handle_of(step, step->event->id);
    for (unsigned interface = 0; interface < SONDE_IO_INTERFACES; interface++) {
        uint64_t number = sonde_map_get(&step->io->handle_numbers, (uintptr_t)step->lane->process,
                                        handle_key(step->event->id, interface));
        if (!number || step->io->handles[number - 1].destroyed)
            continue;
        step->io->handles[number - 1].destroyed = true;
        defer(otf2, step, (struct sonde_otf2_io_end){.handle = (OTF2_IoHandleRef)number - 1});
    }
}

static OTF2_AttributeRef offset_attribute(const struct sonde_otf2 *otf2)
{
    return otf2->timeline.devices.count ? SONDE_OTF2_BYTES + 1 : SONDE_OTF2_LAUNCH;
}

static void operate(struct sonde_otf2 *otf2, const struct step *step, OTF2_IoOperationMode mode)
{
    const struct sonde_event *event = step->event;
    struct sonde_otf2_io_end end = {.handle = handle_of(step, event->id),
                                    .operation = ++sonde_otf2_lane(otf2, step->lane)->io_operations,
                                    .bytes = event->sent + event->received};
    step->io->handles[end.handle].access |=
        mode == OTF2_IO_OPERATION_MODE_READ ? SONDE_IO_MAY_READ : SONDE_IO_MAY_WRITE;
    if (mode != OTF2_IO_OPERATION_MODE_FLUSH && event->tag >= 0)
        OTF2_AttributeList_AddUint64(otf2->attributes, offset_attribute(otf2),
                                     (uint64_t)event->tag);
    bool is_collective =
        step->key.manner == SONDE_IO_COLLECTIVE || step->key.manner == SONDE_IO_SPLIT;
    OTF2_EvtWriter_IoOperationBegin(step->writer, otf2->attributes, step->time, end.handle, mode,
                                    is_collective ? OTF2_IO_OPERATION_FLAG_COLLECTIVE
                                                  : OTF2_IO_OPERATION_FLAG_NONE,
                                    end.bytes, end.operation);
    defer(otf2, step, end);
}

static void use_handle(struct sonde_otf2 *otf2, const struct step *step)
{
    int64_t offset = step->event->tag;
    switch (step->key.operation) {
    case SONDE_IO_OPEN:
    case SONDE_IO_DUPLICATE:
        create(step);
        break;
    case SONDE_IO_CLOSE:
        destroy(otf2, step);
        break;
    case SONDE_IO_READ:
        operate(otf2, step, OTF2_IO_OPERATION_MODE_READ);
        break;
    case SONDE_IO_WRITE:
        operate(otf2, step, OTF2_IO_OPERATION_MODE_WRITE);
        break;
    case SONDE_IO_FLUSH:
    case SONDE_IO_SYNC:
        operate(otf2, step, OTF2_IO_OPERATION_MODE_FLUSH);
        break;
    case SONDE_IO_SEEK:
        if (offset >= 0)
            OTF2_EvtWriter_IoSeek(step->writer, NULL, step->time, handle_of(step, step->event->id),
                                  offset, OTF2_IO_SEEK_FROM_START, (uint64_t)offset);
        break;
    default:
        break;
    }
}

void sonde_otf2_io_event(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                         const struct sonde_event *event, OTF2_TimeStamp time)
{
    uint64_t file = sonde_map_get(&otf2->io->known_files, (uintptr_t)lane->process, event->comm);
    struct step step = {otf2->io,
                        lane,
                        event,
                        sonde_io_event_key(event->comm, event->peer),
                        (OTF2_IoFileRef)file - 1,
                        sonde_otf2_lane(otf2, lane)->writer,
                        time};
    if (!file || !lane->depth || step.key.interface >= SONDE_IO_INTERFACES)
        return;
    if (event->id)
        use_handle(otf2, &step);
    else if (step.key.operation == SONDE_IO_REMOVE &&
             otf2->io->files[step.file].kind == SONDE_FILE_NAMED)
        OTF2_EvtWriter_IoDeleteFile(step.writer, NULL, time, step.key.interface, step.file);
}

void sonde_otf2_io_return(struct sonde_otf2_location *location, uint32_t node, OTF2_TimeStamp time)
{
    while (location->io_end_count && location->io_ends[location->io_end_count - 1].node == node) {
        const struct sonde_otf2_io_end *end = &location->io_ends[--location->io_end_count];
        if (end->operation)
            OTF2_EvtWriter_IoOperationComplete(location->writer, NULL, time, end->handle,
                                               end->bytes, end->operation);
        else
            OTF2_EvtWriter_IoDestroyHandle(location->writer, NULL, time, end->handle);
    }
}

static void define_paradigms(struct sonde_otf2 *otf2)
{
    static const struct {
        const char *identification, *name;
        OTF2_IoParadigmClass class;
        OTF2_IoParadigmFlag flags;
    } paradigms[SONDE_IO_INTERFACES] = {
        {"POSIX", "POSIX I/O", OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_OS},
        {"ISOC", "ISO C I/O", OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_NONE},
        {"MPI-IO", "MPI I/O", OTF2_IO_PARADIGM_CLASS_PARALLEL, OTF2_IO_PARADIGM_FLAG_NONE}};
    for (unsigned id = 0; id < SONDE_IO_INTERFACES; id++) {
        OTF2_StringRef identification = sonde_otf2_string(otf2, "%s", paradigms[id].identification);
        OTF2_GlobalDefWriter_WriteIoParadigm(
            otf2->definitions, (OTF2_IoParadigmRef)id, identification,
            sonde_otf2_string(otf2, "%s", paradigms[id].name), paradigms[id].class,
            paradigms[id].flags, 0, NULL, NULL, NULL);
    }
}

static void define_property(struct sonde_otf2 *otf2, OTF2_IoFileRef file, const char *name,
                            const char *value)
{
    if (!value)
        return;
    OTF2_StringRef named = sonde_otf2_string(otf2, "%s", name);
    OTF2_GlobalDefWriter_WriteIoFileProperty(
        otf2->definitions, file, named, OTF2_TYPE_STRING,
        (OTF2_AttributeValue){.stringRef = sonde_otf2_string(otf2, "%s", value)});
}

void sonde_otf2_define_io(struct sonde_otf2 *otf2, OTF2_SystemTreeNodeRef machine)
{
    const struct sonde_otf2_io *io = otf2->io;
    OTF2_GlobalDefWriter *out = otf2->definitions;
    if (!io->file_numbers.count)
        return;
    define_paradigms(otf2);
    OTF2_StringRef name = sonde_otf2_string(otf2, "Offset");
    OTF2_GlobalDefWriter_WriteAttribute(out, offset_attribute(otf2), name,
                                        sonde_otf2_string(otf2, "Where in the file, in bytes"),
                                        OTF2_TYPE_UINT64);
    for (OTF2_IoFileRef id = 0; id < io->file_numbers.count; id++) {
        const struct sonde_file *file = &io->files[id];
        OTF2_GlobalDefWriter_WriteIoRegularFile(out, id, sonde_otf2_string(otf2, "%s", file->path),
                                                machine);
        define_property(otf2, id, "File system", file->file_system);
        define_property(otf2, id, "Mount Point", file->mount);
    }
    name = sonde_otf2_string(otf2, "%s", "");
    for (OTF2_IoHandleRef id = 0; id < io->handle_numbers.count; id++) {
        const struct handle *handle = &io->handles[id];
        OTF2_GlobalDefWriter_WriteIoHandle(out, id, name, handle->file, handle->interface,
                                           handle->created ? OTF2_IO_HANDLE_FLAG_NONE
                                                           : OTF2_IO_HANDLE_FLAG_PRE_CREATED,
                                           OTF2_UNDEFINED_COMM, handle->parent);
        if (!handle->created)
            OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(out, id, mode_of(handle->access),
                                                              OTF2_IO_STATUS_FLAG_NONE);
    }
}
