/* Asks about the same names again and again, while what they stand for changes. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void ask(int times)
{
    struct stat status;
    for (int i = 0; i < times; i++)
        stat("data", &status);
}

static void check(int times)
{
    for (int i = 0; i < times; i++)
        if (access("data", R_OK) != 0)
            _exit(1);
}

int main(void)
{
    mkdir("inner", 0700);
    close(creat("data", 0600));
    ask(3);
    chdir("inner");
    ask(100);                         /* which fails */
    mknod("data", S_IFREG | 0600, 0); /* unseen */
    check(100);                       /* so not yet known for a file */
    ask(5);
    check(7);
    chdir("..");
    ask(2);
}
