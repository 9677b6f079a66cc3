/* An allocator that calls open and mmap under its lock, and is used before sonde's constructor. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

extern void *__libc_malloc(size_t size);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *malloc(size_t size)
{
    pthread_mutex_lock(&lock);
    int fd = open("/dev/zero", O_RDONLY | O_CLOEXEC);
    munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, fd, 0), 4096);
    close(fd);
    void *memory = __libc_malloc(size);
    pthread_mutex_unlock(&lock);
    return memory;
}

__attribute__((constructor)) static void allocate_early(void)
{
    void *volatile memory = malloc(1);
    free(memory);
}
