#include "runtime/imports.h"
#include "support/unit.h"

#include <string.h>
#include <unistd.h>

extern void sonde_absent(void) __attribute__((weak, visibility("default")));

static struct dl_phdr_info program;
static struct sonde_import found;

static void match(void *name, const struct dl_phdr_info *module, const struct sonde_import *import)
{
    program = *module;
    if (strcmp(import->name, name) == 0)
        found = *import;
}

static int search_first_module(struct dl_phdr_info *module, size_t size, void *name)
{
    (void)size;
    found.slot = NULL;
    sonde_imports_visit(module, match, name);
    return 1;
}

static pid_t impostor(void)
{
    return -7;
}

static void redirects_a_call(void **state)
{
    (void)state;
    dl_iterate_phdr(search_first_module, "getppid");
    assert_non_null(found.slot);
    assert_false(found.weak);
    assert_true(sonde_import_redirect(&program, &found, (void *)impostor));
    assert_int_equal(getppid(), -7);
}

/* Compilers take the table to be constant, and would read it too early. */
static void *reference(void)
{
    return (void *)sonde_absent;
}

static void *(*volatile read_reference)(void) = reference;

static void fills_a_weak_reference_in_a_sealed_table(void **state)
{
    (void)state;
    dl_iterate_phdr(search_first_module, "sonde_absent");
    assert_non_null(found.slot);
    assert_true(found.weak);
    assert_true(sonde_import_redirect(&program, &found, (void *)impostor));
    assert_ptr_equal(read_reference(), impostor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(redirects_a_call),
        cmocka_unit_test(fills_a_weak_reference_in_a_sealed_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
