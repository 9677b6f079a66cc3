/* A checkpoint is written one number at a time. */
#include <fcntl.h>
#include <unistd.h>

enum {
    VALUES = 500000
};

static int write_checkpoint(int file)
{
    for (int i = 0; i < VALUES; i++) {
        double value = i;
        if (write(file, &value, sizeof value) < 0) /* the fault */
            return 1;
    }
    return 0;
}

int main(void)
{
    int file = open("checkpoint.dat", O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (file < 0)
        return 1;
    int status = write_checkpoint(file);
    close(file);
    unlink("checkpoint.dat");
    return status;
}
