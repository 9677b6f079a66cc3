#include "analysis/ucx_description.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

static const char with_lines[] =
    "#   lane[0]:  2:rc_mlx5/mlx5_0:1.0 md[4]  -> md[4]/ib/sysdev[255] rma_bw#0 am am_bw#0\n"
    "#   lane[1]: 11:tcp/eth0.100.0 md[1]      -> md[1]/tcp/sysdev[255] wireup\n"
    "#\n"
    "#        tag_send: 0..<egr/short>..93..<egr/bcopy>..8256..<rndv>..(inf)\n"
    "#    tag_send_nbr: 0..<egr/short>..93..<egr/bcopy>..(inf)\n"
    "#   tag_send_sync: 0..<egr/short>..93..<egr/bcopy>..77..<rndv>..(inf)\n";

static const char with_tables[] =
    "#   lane[0]:  1:sysv/memory.0 md[1]  -> md[1]/sysv/sysdev[255] seg 4294967295 am_bw#0\n"
    "#   lane[1]:  3:cma/memory.0 md[3]   -> md[3]/cma/sysdev[255] seg 4294967295 am\n"
    "# | tagged message by ucp_tag_send*(fast-completion) from host memory |\n"
    "# |        0..92 | eager short                            | sysv/memory |\n"
    "# |    256K..1M | (?) rendezvous zero-copy read from remote | cma/memory |\n"
    "# | 1048577..inf | (?) rendezvous fragmented | cma/memory |\n"
    "# | tagged message by ucp_tag_send*(multi) from host memory |\n"
    "# |    0..inf | eager copy-in copy-out | sysv/memory |\n"
    "# | tagged message by ucp_tag_send* from cuda/GPU0 |\n"
    "# |    1..inf | (?) rendezvous zero-copy read from remote | cma/memory |\n"
    "# | tagged message by ucp_tag_send* from host memory |\n"
    "# | 5029..inf | (?) rendezvous zero-copy read from remote | cma/memory |\n";

static void reads_a_line_for_each_send(void **state)
{
    (void)state;
    struct sonde_ucx_description description;
    sonde_ucx_description_parse(&description, with_lines);
    assert_int_equal(description.lane_count, 2);
    assert_string_equal(description.lanes[0].transport, "rc_mlx5");
    assert_string_equal(description.lanes[0].device, "mlx5_0:1");
    assert_string_equal(description.lanes[0].roles, "rma_bw#0 am am_bw#0");
    assert_string_equal(description.lanes[1].device, "eth0.100");
    assert_int_equal(description.rendezvous[SONDE_UCX_SEND_PLAIN], 8256);
    assert_int_equal(description.rendezvous[SONDE_UCX_SEND_FAST], SONDE_UCX_NO_THRESHOLD);
}

static void reads_tables(void **state)
{
    (void)state;
    struct sonde_ucx_description description;
    sonde_ucx_description_parse(&description, with_tables);
    assert_ptr_equal(sonde_ucx_lane_for(&description, "am"), &description.lanes[1]);
    assert_null(sonde_ucx_lane_for(&description, "rma_bw#0"));
    assert_string_equal(description.lanes[1].roles, "am");
    assert_int_equal(description.rendezvous[SONDE_UCX_SEND_PLAIN], 5029);
    assert_int_equal(description.rendezvous[SONDE_UCX_SEND_FAST], 256 * 1024);
    assert_int_equal(description.rendezvous[SONDE_UCX_SEND_MULTI], SONDE_UCX_NO_THRESHOLD);
}

/* Random pieces of both forms, joined. */
static void splice(struct sonde_random *random, char *text, size_t size)
{
    for (size_t length = 0; length < size - 1;) {
        const char *from = sonde_random_below(random, 2) ? with_lines : with_tables;
        from += sonde_random_below(random, 2) ? sonde_random_below(random, strlen(from)) : 0;
        size_t piece = strnlen(from, 1 + sonde_random_below(random, 120));
        piece = piece < size - 1 - length ? piece : size - 1 - length;
        memcpy(text + length, from, piece);
        length += piece;
    }
    text[size - 1] = '\0';
}

static void stays_within_bounds_on_any_text(void **state)
{
    (void)state;
    static char text[64 * 1024];
    struct sonde_random random = sonde_random_seeded(1);
    size_t most_lanes = 0;
    for (int round = 0; round < 100; round++) {
        struct sonde_ucx_description description;
        splice(&random, text, 1 + sonde_random_below(&random, sizeof text));
        sonde_ucx_description_parse(&description, text);
        most_lanes = description.lane_count > most_lanes ? description.lane_count : most_lanes;
        for (size_t i = 0; i < description.lane_count; i++) {
            const struct sonde_ucx_lane *lane = &description.lanes[i];
            assert_in_range(strlen(lane->transport), 1, SONDE_UCX_MAX_WORD - 1);
            assert_in_range(strlen(lane->roles), 0, SONDE_UCX_MAX_WORD - 1);
            assert_non_null(strstr(text, lane->device));
        }
    }
    assert_int_equal(most_lanes, SONDE_UCX_MAX_LANES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_a_line_for_each_send),
                                       cmocka_unit_test(reads_tables),
                                       cmocka_unit_test(stays_within_bounds_on_any_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
