#include "runtime/unwind/image.h"
#include "support/unit.h"

static void a_library_is_not_taken_for_the_executable(void **state)
{
    (void)state;
    const struct link_map *executable = _r_debug.r_map;
    struct dl_phdr_info image;
    assert_true(sonde_image_from_link_map(executable, 0, &image));
    assert_true(sonde_image_is_executable(&image));

    /* Its dynamic section is at the same offset, but it has no header of its own. */
    static char name[] = "libalike.so";
    static char zeros[sizeof(Elf64_Ehdr)];
    uintptr_t offset = (uintptr_t)executable->l_ld - executable->l_addr;
    struct link_map library = {.l_addr = (uintptr_t)zeros, .l_name = name};
    library.l_ld = (void *)(library.l_addr + offset);
    assert_false(sonde_image_from_link_map(&library, library.l_addr, &image));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_library_is_not_taken_for_the_executable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
