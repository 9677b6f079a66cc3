/* Has no OpenMP, tests for it, and runs each plugin twice, the last first. A '+' before one makes
 * it global. */
#include <dlfcn.h>
#include <stdio.h>

extern void GOMP_barrier(void) __attribute__((weak));
extern void omp_set_nest_lock(void *lock) __attribute__((weak));

int main(int argc, char **argv)
{
    void *plugins[8];
    printf("weak %d %d\n", GOMP_barrier != NULL, omp_set_nest_lock != NULL);
    printf("dlsym %d\n", dlsym(RTLD_DEFAULT, "GOMP_parallel") != NULL);
    for (int i = 1; i < argc; i++) {
        int global = argv[i][0] == '+';
        plugins[i] = dlopen(argv[i] + global, RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL));
        if (!plugins[i]) {
            puts(dlerror());
            return 1;
        }
    }
    for (int round = 0; round < 2; round++) {
        for (int i = argc - 1; i > 0; i--) {
            ((void (*)(void))dlsym(plugins[i], "run"))();
            printf("plugin %d: %d\n", i, ((int (*)(void))dlsym(plugins[i], "result"))());
        }
    }
    return 0;
}
