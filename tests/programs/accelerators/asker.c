/* Asks for a tool as Kokkos does from release 3.7, and shows the environment of its children. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char **environ;

int main(void)
{
    const char *old = getenv("KOKKOS_PROFILE_LIBRARY");
    const char *path = getenv("KOKKOS_TOOLS_LIBS");
    printf("%s\n%s\n", old ? old : "none", path ? strrchr(path, '/') : "none");
    for (char **entry = environ; *entry; entry++) {
        if (strstr(*entry, "KOKKOS_") == *entry)
            puts(*entry);
    }
}
