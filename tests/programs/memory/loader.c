/* Opens a library as Python does, so that the C++ library is not in the global scope. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL);
    ((void (*)(void))dlsym(library, "scenes"))();
    return 0;
}
