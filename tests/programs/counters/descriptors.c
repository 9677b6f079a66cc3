/* Counts on getting the lowest free descriptor, and then ends its main thread first. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *finish(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    puts("the last thread ends");
    return NULL;
}

int main(void)
{
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    int surprises = 0;
    for (int i = 0; i < 200000; i++) {
        int fd = open("/dev/null", O_RDONLY);
        surprises += (fd != 3) + (close(fd) != 0);
    }
    printf("%d surprises\n", surprises);

    static pthread_t main_thread;
    pthread_t last;
    main_thread = pthread_self();
    pthread_create(&last, NULL, finish, &main_thread);
    pthread_exit(NULL);
}
