#include "adapters/wrap/slots.h"

#include <string.h>

static void widen(void *context, const struct dl_phdr_info *module,
                  const struct sonde_import *import)
{
    (void)module;
    struct sonde_wrap_slots *slots = context;
    uintptr_t slot = (uintptr_t)import->slot;
    if (import->for_plt)
        return;
    if (!slots->first || slot < slots->first)
        slots->first = slot;
    if (slot > slots->last)
        slots->last = slot;
}

/* Takes any four bytes for a displacement. A chance match can only leave a function unwrapped. */
static void scan(struct sonde_wrap_slots *slots, const uint8_t *code, size_t size)
{
    const uint8_t indirect = 0xff, call = 0x15, jump = 0x25;
    for (size_t at = 2; at + sizeof(int32_t) <= size; at++) {
        int32_t displacement;
        memcpy(&displacement, code + at, sizeof displacement);
        uintptr_t slot = (uintptr_t)code + at + sizeof displacement + (uintptr_t)displacement;
        if (SONDE_LIKELY(slot - slots->first > slots->last - slots->first))
            continue;
        bool called = code[at - 2] == indirect && (code[at - 1] == call || code[at - 1] == jump);
        uint64_t use = called ? SONDE_WRAP_CALLED : SONDE_WRAP_READ;
        slots->incomplete |=
            !sonde_map_put(&slots->uses, slot, 0, use | sonde_map_get(&slots->uses, slot, 0));
    }
}

unsigned sonde_wrap_slot_use(struct sonde_wrap_slots *slots, const struct dl_phdr_info *module,
                             const struct sonde_import *import)
{
    if (!slots->scanned) {
        slots->scanned = true;
        sonde_imports_visit(module, widen, slots);
        for (size_t i = 0; i < module->dlpi_phnum; i++) {
            const Elf64_Phdr *segment = &module->dlpi_phdr[i];
            if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
                (segment->p_flags & PF_R))
                scan(slots, (const uint8_t *)(module->dlpi_addr + segment->p_vaddr),
                     segment->p_filesz);
        }
    }
    unsigned use = (unsigned)sonde_map_get(&slots->uses, (uintptr_t)import->slot, 0);
    return use && !slots->incomplete ? use : SONDE_WRAP_READ;
}
