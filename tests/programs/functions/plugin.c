/* Built twice, with different names for STEP, so that both lie at the same address. */
__attribute__((noinline)) static void STEP(void)
{
    __asm__ volatile("");
}

void work(int calls)
{
    for (int i = 0; i < calls; i++)
        STEP();
}
