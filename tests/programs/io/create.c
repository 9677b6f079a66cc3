/* Creates the files that its arguments name. */
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "w");
        if (!file || fclose(file) != 0)
            return 1;
    }
    return 0;
}
