/* memkind's two interfaces. */
#include <hbwmalloc.h>
#include <memkind.h>

int main(void)
{
    void *block = memkind_malloc(MEMKIND_DEFAULT, 1000);
    memkind_free(NULL, memkind_realloc(MEMKIND_DEFAULT, block, 3000));
    memkind_calloc(MEMKIND_DEFAULT, 10, 70);
    if (memkind_posix_memalign(MEMKIND_DEFAULT, &block, 64, 500) == 0)
        memkind_free(MEMKIND_DEFAULT, block);
    hbw_free(hbw_malloc(200));
    return 0;
}
