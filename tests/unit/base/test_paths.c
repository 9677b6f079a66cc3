#include "base/mounts.h"
#include "base/path_tidy.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdio.h>
#include <string.h>

/* Against a stack of names. */
static void tidies_any_path(void **state)
{
    (void)state;
    static const char *const parts[] = {"", ".", "..", "a", "...", ".b", "c.", "\xff"};
    struct sonde_random random = sonde_random_seeded(1);
    for (int round = 0; round < 5000; round++) {
        char path[64] = "/";
        char expected[64] = "";
        size_t length = 1;
        for (uint64_t left = sonde_random_below(&random, 10); left; left--) {
            uint64_t part = sonde_random_below(&random, 8);
            length += (size_t)snprintf(path + length, sizeof path - length, "/%s", parts[part]);
            size_t end = strlen(expected);
            if (part == 2 && end)
                *strrchr(expected, '/') = '\0';
            else if (part > 2)
                (void)snprintf(expected + end, sizeof expected - end, "/%s", parts[part]);
        }
        sonde_path_tidy(path);
        assert_string_equal(path, expected[0] ? expected : "/");
    }
}

static void assert_mount(const char *path, const char *point, const char *type)
{
    char table[] = "/dev/a / ext4 rw 0 0\n"
                   "old /scratch nfs rw 0 0\n"
                   "damaged\n"
                   "mgs:/s /scratch lustre rw 0 0\n"
                   "tmpfs /scratch/a\\040b tmpfs rw 0 0\n";
    struct sonde_mount mount;
    assert_true(sonde_mount_find(table, path, &mount));
    assert_string_equal(mount.point, point);
    assert_string_equal(mount.type, type);
}

static void finds_the_longest_and_latest_mount(void **state)
{
    (void)state;
    assert_mount("/scratch/x", "/scratch", "lustre");
    assert_mount("/scratchy/x", "/", "ext4");
    assert_mount("/scratch/a b/x", "/scratch/a b", "tmpfs");
}

static void reads_layouts_within_their_bounds(void **state)
{
    (void)state;
    uint32_t words[32] = {
        [0] = 0x0bd60bd0, [14] = 96, [24] = 0x0bd10bd0, [30] = 1 << 20, [31] = 7 << 16 | 4};
    uint32_t size = 0;
    uint32_t count = 0;
    assert_true(sonde_lustre_stripes(words + 24, 32, &size, &count));
    assert_true(size == 1 << 20 && count == 4);
    for (size_t length = 0; length <= sizeof words; length++)
        assert_int_equal(sonde_lustre_stripes(words, length, &size, &count),
                         length == sizeof words);
    words[14] = UINT32_MAX;
    assert_false(sonde_lustre_stripes(words, sizeof words, &size, &count));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tidies_any_path),
                                       cmocka_unit_test(finds_the_longest_and_latest_mount),
                                       cmocka_unit_test(reads_layouts_within_their_bounds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
