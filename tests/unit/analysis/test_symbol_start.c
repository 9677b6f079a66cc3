/* Finding functions by the unwind tables of this very program. */
#include "analysis/symbol_start.h"
#include "base/alloc.h"
#include "base/file.h"
#include "support/random.h"
#include "support/unit.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>

struct program {
    char *bytes;
    size_t size;
    Elf *elf;
};

static struct program read_program(void)
{
    struct stat status;
    int fd = sonde_file_open("/proc/self/exe", O_RDONLY, 0);
    assert_int_equal(fstat(fd, &status), 0);
    struct program program = {sonde_calloc(status.st_size, 1), status.st_size, NULL};
    assert_true(sonde_file_read(fd, program.bytes, program.size, 0));
    sonde_file_close(fd);
    elf_version(EV_CURRENT);
    program.elf = elf_memory(program.bytes, program.size);
    return program;
}

static size_t check_functions(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    size_t checked = 0;
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || strncmp(name, "sonde_", 6) != 0)
            continue;
        for (uint64_t offset = 0; offset < symbol.st_size; offset++, checked++)
            assert_int_equal(sonde_symbol_start(elf, symbol.st_value + offset), symbol.st_value);
    }
    return checked;
}

static void starts_agree_with_the_symbol_table(void **state)
{
    (void)state;
    struct program program = read_program();
    size_t checked = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program.elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            checked += check_functions(program.elf, section, &header);
    }
    assert_true(checked > 100);
    assert_int_equal(sonde_symbol_start(program.elf, UINT32_MAX), UINT32_MAX);
    elf_end(program.elf);
    free(program.bytes);
}

static void a_damaged_index_is_survived(void **state)
{
    (void)state;
    struct program program = read_program();
    GElf_Phdr index;
    int number = 0;
    do
        assert_non_null(gelf_getphdr(program.elf, number++, &index));
    while (index.p_type != PT_GNU_EH_FRAME);
    struct sonde_random generator = sonde_random_seeded(3);
    for (int round = 0; round < 20000; round++) {
        char *byte =
            program.bytes + index.p_offset + sonde_random_below(&generator, index.p_filesz);
        char saved = *byte;
        sonde_random_fill(&generator, byte, 1);
        uint64_t address = sonde_random_below(&generator, index.p_vaddr);
        assert_true(sonde_symbol_start(program.elf, address) <= address);
        *byte = saved;
    }
    elf_end(program.elf);
    free(program.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(starts_agree_with_the_symbol_table),
                                       cmocka_unit_test(a_damaged_index_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
