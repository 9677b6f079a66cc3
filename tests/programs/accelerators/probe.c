/* Looks for libraries that it does not have. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    const char *names[] = {"hipMalloc", "ncclAllReduce", "roctxRangePushA"};
    for (int i = 0; i < 3; i++)
        printf("%d\n", dlsym(RTLD_DEFAULT, names[i]) != NULL);
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps)) {
        if (strstr(line, "/lib/sonde/"))
            fputs(line, stdout);
    }
    fclose(maps);
}
