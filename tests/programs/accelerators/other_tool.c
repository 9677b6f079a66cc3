/* A tool of the user's, for each of the interfaces. */
#include <stdio.h>

static int speak(void)
{
    return puts("the other tool ran") > 0;
}

int kokkosp_init_library(void) __attribute__((alias("speak")));
int InitializeInjection(void) __attribute__((alias("speak")));
int InitializeInjectionNvtx2(void) __attribute__((alias("speak")));
int acc_register_library(void) __attribute__((alias("speak")));
