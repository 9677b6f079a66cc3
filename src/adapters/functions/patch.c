#include "adapters/functions/patch.h"

#include "runtime/unwind/image.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)

/* Changing one byte turns either form of call into a test of the same length. So another thread
 * sees a whole instruction, old or new, and only the flags change, as in any call. */
enum {
    CALL_DIRECT = 0xe8,
    TEST_IMMEDIATE = 0xa9,
    CALL_INDIRECT = 0xff,
    TEST_MEMORY = 0x85,
    RIP_RELATIVE = 0x15,
    LONGEST_CALL = 6
};

/* The page stays executable throughout. */
static bool write_code(const struct dl_phdr_info *image, uint8_t *code, uint8_t value)
{
    static bool refused;
    uintptr_t size = (uintptr_t)getpagesize();
    uintptr_t page = (uintptr_t)code & -size;
    int usual =
        PROT_READ | PROT_EXEC | (sonde_image_extent(image, (uintptr_t)code, PF_W) ? PROT_WRITE : 0);
    if (refused || (refused = syscall(SYS_mprotect, page, size, usual | PROT_WRITE) != 0))
        return false;
    __atomic_store_n(code, value, __ATOMIC_RELAXED);
    syscall(SYS_mprotect, page, size, usual);
    return true;
}

bool sonde_remove_call(const struct dl_phdr_info *image, uintptr_t site)
{
    if (sonde_image_extent(image, site - LONGEST_CALL, PF_X) < LONGEST_CALL)
        return false;
    int32_t distance;
    uint8_t *operand = (uint8_t *)site - sizeof distance;
    memcpy(&distance, operand, sizeof distance);
    /* The bytes before a shorter call can look like a longer one, but not with a sensible target.
     */
    uintptr_t target = site + (uintptr_t)distance;
    if (sonde_image_extent(image, target, PF_X) &&
        (operand[-1] == CALL_DIRECT || operand[-1] == TEST_IMMEDIATE))
        return write_code(image, &operand[-1], TEST_IMMEDIATE);
    return sonde_image_extent(image, target, PF_R) && operand[-1] == RIP_RELATIVE &&
           (operand[-2] == CALL_INDIRECT || operand[-2] == TEST_MEMORY) &&
           write_code(image, &operand[-2], TEST_MEMORY);
}

#else

bool sonde_remove_call(const struct dl_phdr_info *image, uintptr_t site)
{
    (void)image;
    (void)site;
    return false;
}

#endif
