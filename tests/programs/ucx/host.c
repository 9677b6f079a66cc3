/* Loads plugins into scopes of their own, and runs each with the word that follows its path. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        if (!plugin) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        ((void (*)(const char *))dlsym(plugin, "run"))(argv[i + 1]);
    }
    return 0;
}
