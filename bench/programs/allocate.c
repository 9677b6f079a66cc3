/* Replaces blocks of various sizes, 14 frames deep. The argument is how many are live. */
#include "rounds.h"

enum {
    PAIRS = 50000,
    DEPTH = 11
};

static void **blocks;
static size_t live, next;

__attribute__((noinline)) static void replace_blocks(void)
{
    for (size_t i = 0; i < PAIRS; i++) {
        free(blocks[next]);
        blocks[next] = malloc(16 + next % 16 * 8);
        next = next + 1 < live ? next + 1 : 0;
    }
}

__attribute__((noinline)) static void descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    else
        replace_blocks();
    __asm__ volatile(""); /* so that neither is a tail call */
}

static int run_round(void)
{
    descend(DEPTH);
    return PAIRS;
}

int main(int argc, char **argv)
{
    live = strtoul(argv[argc - 1], NULL, 10);
    blocks = (void **)calloc(live, sizeof *blocks);
    serve_rounds(run_round);
    return 0;
}
