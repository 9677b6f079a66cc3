/* An OMPT tool of the user's own. */
#include <stdio.h>

static int initialize(void *lookup, int device, void *data)
{
    (void)lookup, (void)device, (void)data;
    puts("the tool has started");
    return 1;
}

static void finalize(void *data)
{
    (void)data;
}

void *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static void *tool[] = {(void *)initialize, (void *)finalize, NULL};
    return tool;
}
