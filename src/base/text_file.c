#include "base/text_file.h"

#include "base/file.h"
#include "base/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

enum encoding {
    BYTES,
    UTF16_LITTLE,
    UTF16_BIG
};

enum {
    BYTE_ORDER_MARK = 0xfeff,
    NO_BREAK_SPACE = 0xa0,
    REPLACEMENT = 0xfffd,
    DOS_END = 0x1a
};

struct source {
    const unsigned char *at, *end;
    enum encoding encoding;
};

/* Without a mark, UTF-16 shows in the zero byte of its first character. */
static enum encoding encoding_of(const unsigned char *bytes, size_t size)
{
    if (size < 2)
        return BYTES;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]))
        return UTF16_LITTLE;
    if ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]))
        return UTF16_BIG;
    return BYTES;
}

static uint32_t peek_unit(const struct source *source)
{
    bool is_big = source->encoding == UTF16_BIG;
    return (uint32_t)source->at[!is_big] << 8 | source->at[is_big];
}

static uint32_t take_utf16(struct source *source)
{
    uint32_t unit = peek_unit(source);
    source->at += 2;
    if ((unit & 0xf800) != 0xd800)
        return unit;
    if (unit >= 0xdc00 || source->at == source->end || (peek_unit(source) & 0xfc00) != 0xdc00)
        return REPLACEMENT;
    uint32_t low = peek_unit(source);
    source->at += 2;
    return 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
}

static bool skip(struct source *source, const char *bytes)
{
    size_t length = strlen(bytes);
    bool found = (size_t)(source->end - source->at) >= length && !memcmp(source->at, bytes, length);
    source->at += found ? length : 0;
    return found;
}

/* A character of UTF-16, or else a byte. Files that were joined have marks in their middle, and
 * text from a web page has no-break spaces. */
static uint32_t take(struct source *source)
{
    if (source->encoding != BYTES) {
        uint32_t code = take_utf16(source);
        return code == NO_BREAK_SPACE ? ' ' : code;
    }
    if (skip(source, "\xef\xbb\xbf"))
        return BYTE_ORDER_MARK;
    return skip(source, "\xc2\xa0") ? ' ' : *source->at++;
}

static char *put_utf8(char *out, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}

/* Fails at a NUL. */
static bool convert(struct source *source, char *text)
{
    char *out = text;
    uint32_t previous = 0;
    while (source->at < source->end) {
        uint32_t code = take(source);
        if (!code)
            return false;
        bool is_noise = code == BYTE_ORDER_MARK || (code == '\n' && previous == '\r') ||
                        (code == DOS_END && source->at == source->end);
        previous = code;
        if (is_noise)
            continue;
        if (code == '\r')
            *out++ = '\n';
        else if (source->encoding == BYTES)
            *out++ = (char)code;
        else
            out = put_utf8(out, code);
    }
    if (out > text && out[-1] != '\n')
        *out = '\n';
    return true;
}

static bool fail_to_read(const char *path, const char *cause, struct sonde_error *error)
{
    return sonde_fail(error, "cannot read %s: %s", path, cause);
}

bool sonde_text_file_decode(struct sonde_text_file *file, const void *bytes, size_t size,
                            const char *name, struct sonde_error *error)
{
    struct source source = {bytes, (const unsigned char *)bytes + size, encoding_of(bytes, size)};
    file->capacity = size + size / 2 + sizeof "\n";
    file->text = sonde_pages_alloc(file->capacity);
    if (!file->text)
        return fail_to_read(name, "out of memory", error);
    if ((source.encoding == BYTES || size % 2 == 0) && convert(&source, file->text))
        return true;
    sonde_text_file_free(file);
    return fail_to_read(name, "it is not text in UTF-8 or UTF-16", error);
}

static bool read_open(struct sonde_text_file *file, int fd, const char *path,
                      struct sonde_error *error)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return fail_to_read(path, strerror(errno), error);
    if (S_ISDIR(status.st_mode))
        return fail_to_read(path, "it is a directory", error);
    if (!S_ISREG(status.st_mode) && strcmp(path, "/dev/null") != 0)
        return fail_to_read(path, "it is a pipe or device, which not every process could read",
                            error);
    if (status.st_size > SONDE_TEXT_FILE_LIMIT)
        return sonde_fail(error, "cannot read %s: it is larger than %d MiB", path,
                          SONDE_TEXT_FILE_LIMIT >> 20);
    size_t size = (size_t)status.st_size;
    char *bytes = sonde_pages_alloc(size + 1);
    bool good = bytes && sonde_file_read(fd, bytes, size, 0)
                    ? sonde_text_file_decode(file, bytes, size, path, error)
                    : fail_to_read(path, bytes ? strerror(errno) : "out of memory", error);
    sonde_pages_free(bytes, size + 1);
    return good;
}

bool sonde_text_file_read(struct sonde_text_file *file, const char *path, struct sonde_error *error)
{
    *file = (struct sonde_text_file){0};
    int fd = sonde_file_open(path, O_RDONLY, 0);
    if (fd < 0)
        return fail_to_read(path, strerror(errno), error);
    bool good = read_open(file, fd, path, error);
    sonde_file_close(fd);
    return good;
}

void sonde_text_file_free(struct sonde_text_file *file)
{
    sonde_pages_free(file->text, file->capacity);
    *file = (struct sonde_text_file){0};
}
