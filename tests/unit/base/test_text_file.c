#include "base/text_file.h"

#include "support/random.h"
#include "support/unit.h"

#include <iconv.h>
#include <string.h>
#include <unistd.h>

static size_t encode(const char *encoding, char *text, char *out, size_t size)
{
    iconv_t converter = iconv_open(encoding, "UTF-8");
    size_t length = strlen(text);
    size_t left = size;
    assert_int_equal(iconv(converter, &text, &length, &out, &left), 0);
    iconv_close(converter);
    return size - left;
}

static void every_way_of_saving_reads_alike(void **state)
{
    (void)state;
    static const char *const letters[] = {"a", " ", "\t", "é", "€", "😀", "\n"};
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    struct sonde_random generator = sonde_random_seeded(1);
    for (int round = 0; round < 2000; round++) {
        char clean[256] = "";
        char saved[256] = "";
        const char *end = ends[sonde_random_below(&generator, 3)];
        char *in_clean = stpcpy(clean, "#");
        char *in_saved = stpcpy(saved, sonde_random_below(&generator, 2) ? "\xef\xbb\xbf#" : "#");
        for (size_t i = sonde_random_below(&generator, 40); i--;) {
            const char *letter = letters[sonde_random_below(&generator, 7)];
            in_clean = stpcpy(in_clean, letter);
            in_saved = stpcpy(in_saved, *letter == '\n' ? end : letter);
        }
        if (in_clean[-1] != '\n')
            *in_clean = '\n';
        char bytes[1024];
        size_t size = encode(encodings[round % 3], saved, bytes, sizeof bytes);
        struct sonde_text_file file;
        struct sonde_error error;
        assert_true(sonde_text_file_decode(&file, bytes, size, "f", &error));
        assert_string_equal(file.text, clean);
        sonde_text_file_free(&file);
    }
}

static void any_bytes_give_whole_lines_or_an_error(void **state)
{
    (void)state;
    static const char alphabet[] = "a\r\n\0\xff\xfe\xd8\xdc\xef\xbb\xbf\x1a";
    struct sonde_random generator = sonde_random_seeded(2);
    for (int round = 0; round < 5000; round++) {
        char bytes[12];
        size_t size = sonde_random_below(&generator, sizeof bytes);
        for (size_t i = 0; i < size; i++)
            bytes[i] = alphabet[sonde_random_below(&generator, sizeof alphabet - 1)];
        struct sonde_text_file file;
        struct sonde_error error;
        if (!sonde_text_file_decode(&file, bytes, size, "f", &error)) {
            assert_string_equal(error.text, "cannot read f: it is not text in UTF-8 or UTF-16");
            continue;
        }
        size_t length = strlen(file.text);
        assert_true(length < file.capacity && (!length || file.text[length - 1] == '\n'));
        assert_null(strchr(file.text, '\r'));
        sonde_text_file_free(&file);
    }
}

static void refuses_what_is_no_small_file(void **state)
{
    (void)state;
    char large[] = "/tmp/sonde-text-XXXXXX";
    int fd = mkstemp(large);
    assert_int_equal(ftruncate(fd, SONDE_TEXT_FILE_LIMIT + 1), 0);
    const char *const cases[][2] = {
        {large, "16 MiB"}, {"/", "directory"}, {"/dev/zero", "device"}, {"/absent", "No such"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct sonde_text_file file;
        struct sonde_error error;
        assert_false(sonde_text_file_read(&file, cases[i][0], &error));
        assert_non_null(strstr(error.text, cases[i][0]));
        assert_non_null(strstr(error.text, cases[i][1]));
    }
    close(fd);
    unlink(large);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_reads_alike),
        cmocka_unit_test(any_bytes_give_whole_lines_or_an_error),
        cmocka_unit_test(refuses_what_is_no_small_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
