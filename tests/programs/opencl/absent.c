/* Asks whether OpenCL is in the process, which it is not. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    printf("%s\n", dlsym(RTLD_DEFAULT, "clGetPlatformIDs") ? "found" : "not found");
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps)) {
        if (strstr(line, "/opencl.so") || strstr(line, "libOpenCL"))
            fputs(line, stdout);
    }
    return maps ? fclose(maps) : 1;
}
