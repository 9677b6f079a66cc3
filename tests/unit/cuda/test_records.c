/* The translation of constructed CUPTI records, in the newest layouts, into a device model that
 * only remembers what it was last told. */
#include "support/random.h"
#include "support/unit.h"

#if SONDE_HAS_CUPTI
#include "adapters/cuda/memory.h"
#include "adapters/cuda/records.h"
#include "adapters/device/device.h"

#include <stdio.h>

#if CUDA_VERSION >= 13000
typedef CUpti_ActivityKernel10 kernel_record;
typedef CUpti_ActivityMemcpy6 copy_record;
typedef CUpti_ActivityMemory4 memory_record;
typedef CUpti_ActivityDevice5 device_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
typedef CUpti_ActivityMemory3 memory_record;
typedef CUpti_ActivityDevice4 device_record;
#endif

static struct {
    char device[200], space[64];
    struct sonde_region region;
    struct sonde_work work;
    uint64_t correlation, held;
} told;

uint32_t sonde_device(enum sonde_device_model model, uint32_t number, const char *name,
                      const char *unique_id)
{
    assert_int_equal(model, SONDE_MODEL_CUDA);
    snprintf(told.device, sizeof told.device, "%s|%s", name, unique_id);
    return number + 1;
}

uint32_t sonde_device_stream(uint32_t device, uint32_t number)
{
    return 1000 * device + number;
}

uint32_t sonde_device_space(enum sonde_device_model model, uint32_t device, const char *name)
{
    (void)model;
    snprintf(told.space, sizeof told.space, "%s %u", name, device);
    return 1;
}

const struct sonde_region *sonde_device_region(const char *name, enum sonde_region_kind kind,
                                               enum sonde_class call_class)
{
    told.region = (struct sonde_region){name, kind, call_class};
    return &told.region;
}

struct sonde_launch sonde_device_recall(enum sonde_device_model model, uint64_t correlation)
{
    (void)model;
    return (struct sonde_launch){.id = correlation};
}

void sonde_device_work(const struct sonde_launch *launch, const struct sonde_work *work)
{
    told.correlation = launch->id;
    told.work = *work;
}

void sonde_device_allocate(const struct sonde_launch *launch, uint32_t space, uint64_t address,
                           uint64_t bytes, const char *label)
{
    (void)space, (void)label;
    told.correlation = launch->id;
    told.held = address;
    told.work.bytes = bytes;
}

void sonde_device_free(uint32_t space, uint64_t address)
{
    (void)space;
    told.held -= address;
}

static void translate(const void *record)
{
    sonde_cuda_translate(record);
    sonde_cuda_memory_settle(UINT64_MAX);
}

static void kernels_keep_their_fields(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(1);
    for (int round = 0; round < 1000; round++) {
        kernel_record kernel;
        sonde_random_fill(&random, &kernel, sizeof kernel);
        kernel.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
        kernel.name = "k";
        translate(&kernel);
        bool ended = kernel.end >= kernel.start;
        struct sonde_geometry geometry = {{kernel.gridX, kernel.gridY, kernel.gridZ},
                                          {kernel.blockX, kernel.blockY, kernel.blockZ}};
        assert_int_equal(told.work.type, SONDE_WORK_KERNEL);
        assert_string_equal(told.work.region->name, "k");
        assert_int_equal(told.work.start_ns, ended ? kernel.start : 0);
        assert_int_equal(told.work.end_ns, ended ? kernel.end : 0);
        assert_int_equal(told.work.stream, 1000 * (kernel.deviceId + 1) + kernel.streamId);
        assert_int_equal(told.correlation, kernel.correlationId);
        assert_memory_equal(&told.work.geometry, &geometry, sizeof geometry);
    }
    translate(&(kernel_record){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .end = 99});
    assert_null(told.work.region);
    assert_int_equal(told.work.end_ns, 0);
}

static void copies_have_directions(void **state)
{
    (void)state;
    /* By CUpti_ActivityMemcpyKind, and one beyond it. */
    static const enum sonde_work_type expected[] = {
        SONDE_WORK_COPY,      SONDE_WORK_TO_DEVICE, SONDE_WORK_TO_HOST,   SONDE_WORK_TO_DEVICE,
        SONDE_WORK_TO_HOST,   SONDE_WORK_ON_DEVICE, SONDE_WORK_ON_DEVICE, SONDE_WORK_ON_DEVICE,
        SONDE_WORK_ON_DEVICE, SONDE_WORK_ON_HOST,   SONDE_WORK_TO_PEER,   SONDE_WORK_COPY};
    for (size_t kind = 0; kind < SONDE_COUNT_OF(expected); kind++) {
        translate(&(copy_record){.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                 .copyKind = kind,
                                 .bytes = 5000000000,
                                 .start = 10,
                                 .end = 30,
                                 .streamId = 7,
                                 .correlationId = 4});
        assert_int_equal(told.work.type, expected[kind]);
        assert_int_equal(told.work.bytes, 5000000000);
        assert_int_equal(told.work.end_ns - told.work.start_ns, 20);
        assert_int_equal(told.work.stream, 1007);
        assert_int_equal(told.correlation, 4);
    }
    translate(&(CUpti_ActivityMemcpyPtoP4){
        .kind = CUPTI_ACTIVITY_KIND_MEMCPY2, .bytes = 8, .correlationId = 5});
    assert_true(told.work.type == SONDE_WORK_TO_PEER && told.work.bytes == 8 &&
                told.correlation == 5);
    translate(&(CUpti_ActivityMemset4){.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = 9});
    assert_true(told.work.type == SONDE_WORK_FILL && told.work.bytes == 9);
}

static void memory_is_held_until_released(void **state)
{
    (void)state;
    memory_record memory = {.kind = CUPTI_ACTIVITY_KIND_MEMORY2,
                            .memoryOperationType = CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION,
                            .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                            .address = 4096,
                            .bytes = 64,
                            .deviceId = 2};
    translate(&memory);
    assert_string_equal(told.space, "device 3");
    assert_true(told.held == 4096 && told.work.bytes == 64);
    memory.memoryOperationType = CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    translate(&memory);
    assert_int_equal(told.held, 0);
    memory.memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    translate(&memory);
    assert_string_equal(told.space, "pinned 0");
}

/* Each allocation has its time for its address. */
static void changes_come_out_in_order(void **state)
{
    (void)state;
    enum {
        CHANGES = 1009 /* a prime, so that any stride visits each time once */
    };
    struct sonde_random random = sonde_random_seeded(2);
    uint64_t stride = 1 + sonde_random_below(&random, CHANGES - 1);
    for (uint64_t i = 0; i < CHANGES; i++) {
        uint64_t ns = i * stride % CHANGES;
        sonde_cuda_memory_add(
            &(struct sonde_cuda_change){.ns = ns, .address = ns, .allocates = true});
    }
    for (uint64_t ns = 0; ns < CHANGES; ns++) {
        sonde_cuda_memory_settle(ns + 1);
        assert_int_equal(told.held, ns);
    }
}

static void devices_are_named_unless_hidden(void **state)
{
    (void)state;
    kernel_record kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .deviceId = 1};
    device_record device = {.kind = CUPTI_ACTIVITY_KIND_DEVICE,
                            .id = 1,
                            .name = "X1",
                            .uuid = {"\xff"
                                     "123456789abcdef"},
                            .migUuid = {"0000000000000000"}};
    const char *expected[] = {"CUDA device|", "X1|GPU-ff313233-3435-3637-3839-616263646566",
                              "X1|MIG-30303030-3030-3030-3030-303030303030"};
    for (int i = 0; i < 3; i++) {
        device.isCudaVisible = i > 0;
        device.isMigEnabled = i > 1;
        translate(&device);
        translate(&kernel);
        assert_string_equal(told.device, expected[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(kernels_keep_their_fields),
                                       cmocka_unit_test(copies_have_directions),
                                       cmocka_unit_test(memory_is_held_until_released),
                                       cmocka_unit_test(changes_come_out_in_order),
                                       cmocka_unit_test(devices_are_named_unless_hidden)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
static void needs_cupti_headers(void **state)
{
    (void)state;
    skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(needs_cupti_headers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
