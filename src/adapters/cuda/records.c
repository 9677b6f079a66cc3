/* The records are read through their layouts of CUDA 12.0, which later ones only extend. */
#include "adapters/cuda/records.h"

#include "adapters/cuda/memory.h"
#include "adapters/device/device.h"
#include "adapters/device/uuid.h"
#include "base/lock.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_NAMED_DEVICES = 64
};

/* CUPTI describes every device, and only those that get work belong in the report. */
static struct description {
    char name[128];
    char unique_id[sizeof "GPU-" + SONDE_UUID_TEXT_SIZE]; /* as nvidia-smi shows it */
} descriptions[MAX_NAMED_DEVICES];
static struct sonde_lock lock;
static atomic_bool has_device;

bool sonde_cuda_has_device(void)
{
    return has_device;
}

static void describe_device(const CUpti_ActivityDevice4 *record)
{
    if (!record->isCudaVisible || record->id >= MAX_NAMED_DEVICES)
        return;
    has_device = true;
    struct description *description = &descriptions[record->id];
    CUuuid uuid = record->isMigEnabled ? record->migUuid : record->uuid;
    sonde_lock(&lock);
    snprintf(description->name, sizeof description->name, "%s", record->name ? record->name : "");
    sonde_uuid_format(stpcpy(description->unique_id, record->isMigEnabled ? "MIG-" : "GPU-"),
                      uuid.bytes);
    sonde_unlock(&lock);
}

static uint32_t device_of(uint32_t number)
{
    struct description description = {0};
    has_device = true;
    sonde_lock(&lock);
    if (number < MAX_NAMED_DEVICES)
        description = descriptions[number];
    sonde_unlock(&lock);
    return sonde_device(SONDE_MODEL_CUDA, number,
                        description.name[0] ? description.name : "CUDA device",
                        description.unique_id);
}

/* What all records of work have, each in a place of its own. */
struct origin {
    uint32_t device, stream, correlation;
    uint64_t start, end;
};

#define ORIGIN(record)                                                                             \
    ((struct origin){(record)->deviceId, (record)->streamId, (record)->correlationId,              \
                     (record)->start, (record)->end})

static void hand_in(struct origin origin, struct sonde_work work)
{
    /* A forced flush also delivers work that has not ended. */
    if (origin.start && origin.end >= origin.start) {
        work.start_ns = origin.start;
        work.end_ns = origin.end;
    }
    work.stream = sonde_device_stream(device_of(origin.device), origin.stream);
    struct sonde_launch launch = sonde_device_recall(SONDE_MODEL_CUDA, origin.correlation);
    sonde_device_work(&launch, &work);
}

static void take_kernel(const CUpti_ActivityKernel9 *kernel)
{
    struct sonde_work work = {.type = SONDE_WORK_KERNEL,
                              .region = sonde_device_named(kernel->name),
                              .geometry = {{kernel->gridX, kernel->gridY, kernel->gridZ},
                                           {kernel->blockX, kernel->blockY, kernel->blockZ}}};

    hand_in(ORIGIN(kernel), work);
}

/* An array is memory on the device. */
static enum sonde_work_type direction(unsigned kind)
{
    static const enum sonde_work_type types[] = {
        [CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN] = SONDE_WORK_COPY,
        [CUPTI_ACTIVITY_MEMCPY_KIND_HTOD] = SONDE_WORK_TO_DEVICE,
        [CUPTI_ACTIVITY_MEMCPY_KIND_HTOA] = SONDE_WORK_TO_DEVICE,
        [CUPTI_ACTIVITY_MEMCPY_KIND_DTOH] = SONDE_WORK_TO_HOST,
        [CUPTI_ACTIVITY_MEMCPY_KIND_ATOH] = SONDE_WORK_TO_HOST,
        [CUPTI_ACTIVITY_MEMCPY_KIND_ATOA] = SONDE_WORK_ON_DEVICE,
        [CUPTI_ACTIVITY_MEMCPY_KIND_ATOD] = SONDE_WORK_ON_DEVICE,
        [CUPTI_ACTIVITY_MEMCPY_KIND_DTOA] = SONDE_WORK_ON_DEVICE,
        [CUPTI_ACTIVITY_MEMCPY_KIND_DTOD] = SONDE_WORK_ON_DEVICE,
        [CUPTI_ACTIVITY_MEMCPY_KIND_HTOH] = SONDE_WORK_ON_HOST,
        [CUPTI_ACTIVITY_MEMCPY_KIND_PTOP] = SONDE_WORK_TO_PEER,
    };
    return kind < SONDE_COUNT_OF(types) ? types[kind] : SONDE_WORK_COPY;
}

static void take_copy(const CUpti_ActivityMemcpy5 *copy)
{
    hand_in(ORIGIN(copy),
            (struct sonde_work){.type = direction(copy->copyKind), .bytes = copy->bytes});
}

static void take_peer_copy(const CUpti_ActivityMemcpyPtoP4 *copy)
{
    hand_in(ORIGIN(copy), (struct sonde_work){.type = SONDE_WORK_TO_PEER, .bytes = copy->bytes});
}

static void take_fill(const CUpti_ActivityMemset4 *fill)
{
    hand_in(ORIGIN(fill), (struct sonde_work){.type = SONDE_WORK_FILL, .bytes = fill->bytes});
}

static void take_memory(const CUpti_ActivityMemory3 *memory)
{
    static const char *const names[] = {
        [CUPTI_ACTIVITY_MEMORY_KIND_UNKNOWN] = "unknown",
        [CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE] = "pageable",
        [CUPTI_ACTIVITY_MEMORY_KIND_PINNED] = "pinned",
        [CUPTI_ACTIVITY_MEMORY_KIND_DEVICE] = "device",
        [CUPTI_ACTIVITY_MEMORY_KIND_ARRAY] = "array",
        [CUPTI_ACTIVITY_MEMORY_KIND_MANAGED] = "managed",
        [CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC] = "static",
        [CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC] = "managed static",
    };
    unsigned kind = (unsigned)memory->memoryKind < SONDE_COUNT_OF(names) ? memory->memoryKind : 0;
    bool has_owner = kind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE ||
                     kind == CUPTI_ACTIVITY_MEMORY_KIND_ARRAY ||
                     kind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC;
    uint32_t device = has_owner ? device_of(memory->deviceId) : 0;
    uint32_t space = sonde_device_space(SONDE_MODEL_CUDA, device, names[kind]);
    struct sonde_cuda_change change = {
        .ns = memory->timestamp, .address = memory->address, .space = space};
    if (memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION) {
        change.allocates = true;
        change.bytes = memory->bytes;
        change.label =
            memory->name && *memory->name ? sonde_device_named(memory->name)->name : NULL;
        change.launch = sonde_device_recall(SONDE_MODEL_CUDA, memory->correlationId);
    } else if (memory->memoryOperationType != CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE) {
        return;
    }
    sonde_cuda_memory_add(&change);
}

void sonde_cuda_translate(const CUpti_Activity *record)
{
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_DEVICE:
        describe_device((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        take_kernel((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        take_copy((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        take_peer_copy((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        take_fill((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        take_memory((const void *)record);
        break;
    default:
        break;
    }
}
