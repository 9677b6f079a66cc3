/* Damaged stacks and tables end a walk, not the program. Modules keep their identity. */
#include "runtime/unwind/image.h"
#include "walks.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

static struct sonde_unwinder *unwinder;
static struct sonde_stack stack;
static size_t broken;
static struct {
    uintptr_t start, size;
} tables;

/* Damages one to four of the words that a sound walk reads. */
__attribute__((noinline, no_sanitize_address)) static void walk_damaged_stack(void)
{
    static struct sonde_stack sound;
    sonde_unwind_call(unwinder, THIS_CALL, UINTPTR_MAX, &sound);
    for (uint64_t i = sonde_random_below(&chain.random, 4); i < 4; i++) {
        uint64_t noise = sonde_random_next(&chain.random);
        struct sonde_witness victim = sound.witnesses[noise % sound.witness_count];
        uintptr_t other = sound.witnesses[(noise >> 16) % sound.witness_count].value;
        uintptr_t choices[] = {noise, 0, other, victim.value + (noise >> 52), noise >> 20 << 3};
        *(uintptr_t *)victim.address = choices[(noise >> 32) % SONDE_COUNT_OF(choices)];
    }
    sonde_unwind_call(unwinder, THIS_CALL, UINTPTR_MAX, &stack);
    for (size_t i = 0; i < sound.witness_count; i++)
        *(uintptr_t *)sound.witnesses[i].address = sound.witnesses[i].value;
    broken += stack.end == SONDE_STACK_BROKEN;
}

static void survives_damaged_stacks(void **state)
{
    (void)state;
    broken = 0;
    run_chains(5000, 10, LINK_KINDS, walk_damaged_stack);
    assert_in_range(broken, 1000, 5000);
}

NOINLINE static void walk_damaged_tables(void)
{
    struct {
        uint8_t *at, was;
    } changes[40];
    for (size_t i = 0; i < SONDE_COUNT_OF(changes); i++) {
        changes[i].at = (uint8_t *)tables.start + sonde_random_below(&chain.random, tables.size);
        changes[i].was = *changes[i].at;
        *changes[i].at = (uint8_t)sonde_random_next(&chain.random);
    }
    sonde_modules_unloading(); /* so that no recipe is remembered */
    sonde_unwind_call(unwinder, THIS_CALL, UINTPTR_MAX, &stack);
    sonde_modules_unloaded();
    for (size_t i = SONDE_COUNT_OF(changes); i--;)
        *changes[i].at = changes[i].was;
    broken += stack.end == SONDE_STACK_BROKEN;
}

static void survives_damaged_tables(void **state)
{
    (void)state;
    struct sonde_module self;
    assert_true(sonde_modules_find((uintptr_t)plain_link, false, &self));
    tables.start =
        self.image.dlpi_addr + sonde_image_segment(&self.image, PT_GNU_EH_FRAME)->p_vaddr;
    tables.size = sonde_image_extent(&self.image, tables.start, PF_R);
    uintptr_t page = tables.start & -getauxval(AT_PAGESZ);
    assert_int_equal(mprotect((void *)page, tables.start + tables.size - page,
                              PROT_READ | PROT_WRITE | PROT_EXEC),
                     0);
    broken = 0;
    run_chains(10000, 10, LINK_KINDS, walk_damaged_tables);
    assert_in_range(broken, 100, 9999);
}

/* Loads one of glibc's libraries by a relative path, leaves that directory, and unloads it. */
static uint32_t id_of_library(const char *name)
{
    struct sonde_module module;
    assert_true(sonde_modules_find((uintptr_t)dlsym(RTLD_DEFAULT, "getppid"), false, &module));
    char path[PATH_MAX];
    assert_non_null(realpath(module.image.dlpi_name, path));
    *strrchr(path, '/') = '\0';
    assert_int_equal(chdir(path), 0);
    void *library = dlopen(name, RTLD_NOW);
    assert_non_null(library);
    assert_int_equal(chdir("/"), 0);
    sonde_modules_refresh();
    struct link_map *map;
    dlinfo(library, RTLD_DI_LINKMAP, &map);
    uintptr_t code = map->l_addr;
    while (code < (uintptr_t)map->l_ld && !sonde_modules_find(code, true, &module))
        code += 256;
    assert_int_equal(module.image.dlpi_addr, map->l_addr);
    const struct sonde_rec_module *entry = (const void *)stored[module.id - 1];
    assert_memory_equal(entry->path, path, strlen(path));
    assert_true(entry->file_size && entry->file_mtime_ns && entry->build_id_size);
    sonde_modules_unloading();
    /* Naming dlclose would link in the runtime's own, and with it the real store. */
    ((int (*)(void *))dlsym(RTLD_NEXT, "dlclose"))(library);
    sonde_modules_unloaded();
    assert_false(sonde_modules_find(code, true, &module));
    return entry->id;
}

static void a_file_keeps_its_id(void **state)
{
    (void)state;
    for (int round = 0; round < 2; round++) {
        uint32_t first = id_of_library("./libanl.so.1");
        assert_int_not_equal(id_of_library("./libBrokenLocale.so.1"), first);
        assert_int_equal(id_of_library("./libanl.so.1"), first);
        sonde_modules_start_without_lookup();
    }
}

int main(void)
{
    sonde_modules_start();
    unwinder = sonde_unwinder_create();
    sonde_unwinder_learn_stack(unwinder);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(survives_damaged_stacks),
        cmocka_unit_test(survives_damaged_tables),
        cmocka_unit_test(a_file_keeps_its_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
