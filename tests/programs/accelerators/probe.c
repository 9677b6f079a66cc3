/* Looks for libraries that it does not have. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void hipMalloc(void) __attribute__((weak));
void ncclAllReduce(void) __attribute__((weak));
void roctxRangePop(void) __attribute__((weak));
void clFinish(void) __attribute__((weak));
void ucp_ep_create(void) __attribute__((weak));

int main(void)
{
    printf("%d %d %d %d %d\n", !hipMalloc, !ncclAllReduce, !roctxRangePop, !clFinish,
           !ucp_ep_create);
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
