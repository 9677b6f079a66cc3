/* With -DLATE, a library that only the plugin needs. */
long late_answer(void);
long late_overridden(void);

#ifdef LATE
long late_overridden(void)
{
    return -1;
}

long late_answer(void)
{
    return 40 + late_overridden();
}
#else
/* This one comes first in the scope of both libraries. */
long late_overridden(void)
{
    return 2;
}

__attribute__((constructor)) static void on_load(void)
{
    late_answer();
}

long plugin_run(void)
{
    return late_answer();
}
#endif
