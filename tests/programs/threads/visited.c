/* The library that stress.cpp loads and unloads. */
int visit(void);

int visit(void)
{
    for (volatile int i = 0; i < 20000; i++)
        continue;
    return 42;
}
