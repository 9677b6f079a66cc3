#include "base/mpip_options.h"

#include <stdio.h>
#include <string.h>

static const char separators[] = " \t\r\n,";

/* A part of the text, which is not ours to cut up. */
struct word {
    const char *start;
    size_t length;
};

static struct word next_word(const char **cursor)
{
    const char *start = *cursor + strspn(*cursor, separators);
    size_t length = strcspn(start, separators);
    *cursor = start + length;
    return (struct word){start, length};
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool read_whole(struct word word, uint64_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < word.length; i++)
        if (!is_digit(word.start[i]) || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, word.start[i] - '0', &value))
            return false;
    if (word.length)
        *number = value;
    return word.length > 0;
}

/* Not strtod, which follows the measured program's locale. */
static bool read_percentage(struct word word, double *percentage)
{
    double digits = 0;
    double scale = 1;
    bool seen_point = false;
    for (size_t i = 0; i < word.length; i++) {
        if (word.start[i] == '.' && !seen_point) {
            seen_point = true;
        } else if (is_digit(word.start[i])) {
            digits = digits * 10 + (word.start[i] - '0');
            scale *= seen_point ? 10 : 1;
        } else {
            return false;
        }
    }
    bool good = word.length > (seen_point ? 1 : 0) && digits / scale < 100;
    if (good)
        *percentage = digits / scale;
    return good;
}

static bool read_path(struct word word, char path[PATH_MAX])
{
    if (!word.length || word.length >= PATH_MAX)
        return false;
    memcpy(path, word.start, word.length);
    path[word.length] = '\0';
    return true;
}

/* Returns NULL, or what the value should have been. */
static const char *set_value(struct sonde_mpip_options *options, char letter, struct word value)
{
    uint64_t number = 0;
    switch (letter) {
    case 'f':
        return read_path(value, options->directory) ? NULL : "a directory";
    case 'x':
        return read_path(value, options->executable) ? NULL : "the path of a program";
    case 't':
        return read_percentage(value, &options->time_threshold) ? NULL : "a percentage below 100";
    case 'm':
        if (!read_whole(value, &options->size_threshold))
            return "a number of bytes";
        options->has_size_threshold = true;
        return NULL;
    case 'k':
        if (read_whole(value, &number)) {
            options->depth = number < SONDE_MPIP_MAX_DEPTH ? number : SONDE_MPIP_MAX_DEPTH;
            if (options->depth == number)
                return NULL;
        }
        return "a depth from 0 to 8";
    default: /* -s sizes a hash table, which sonde does by itself */
        return read_whole(value, &number) && number >= 2 ? NULL : "a table size of at least 2";
    }
}

static bool set_flag(struct sonde_mpip_options *options, char letter)
{
    const struct {
        bool *flag;
        char letter;
        bool value;
    } flags[] = {
        {&options->concise, 'c', true},
        {&options->hide_details, 'd', !options->hide_details},
        {&options->fixed_point, 'e', true},
        {&options->collective_report, 'l', true},
        {&options->full_paths, 'n', true},
        {&options->start_paused, 'o', true},
        {&options->p2p_histogram, 'p', true},
        {&options->collective_report, 'r', false},
        {&options->both_styles, 'v', true},
        {&options->collective_histogram, 'y', true},
        {&options->no_final_report, 'z', true},
    };
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        if (flags[i].letter == letter) {
            *flags[i].flag = flags[i].value;
            return true;
        }
    }
    return letter == 'g'; /* mpiP's debugging messages have no counterpart */
}

struct parser {
    const char *cursor;
    struct sonde_mpip_options *options;
    void (*complain)(void *context, const char *message);
    void *context;
    bool good;
};

static void reject(struct parser *parser, const char *message)
{
    parser->good = false;
    if (parser->complain)
        parser->complain(parser->context, message);
}

static int shown_length(struct word word)
{
    return word.length < 60 ? (int)word.length : 60;
}

/* The value is the rest of the option's word, or else the next word unless that is an option. */
static void parse_value(struct parser *parser, char letter, struct word value)
{
    if (!value.length) {
        const char *after = parser->cursor;
        struct word next = next_word(&after);
        if (next.length < 2 || next.start[0] != '-' || is_digit(next.start[1])) {
            value = next;
            parser->cursor = after;
        }
    }
    const char *expected = set_value(parser->options, letter, value);
    if (!expected)
        return;
    char message[160];
    if (value.length)
        snprintf(message, sizeof message, "MPIP: option -%c needs %s, not '%.*s'", letter, expected,
                 shown_length(value), value.start);
    else
        snprintf(message, sizeof message, "MPIP: option -%c needs %s", letter, expected);
    reject(parser, message);
}

static void parse_word(struct parser *parser, struct word word)
{
    char message[160];
    if (word.length < 2 || word.start[0] != '-' || word.start[1] == '-') {
        snprintf(message, sizeof message, "MPIP: '%.*s' is not an option", shown_length(word),
                 word.start);
        reject(parser, message);
        return;
    }
    for (size_t i = 1; i < word.length; i++) {
        char letter = word.start[i];
        if (strchr("fkmstx", letter)) {
            parse_value(parser, letter, (struct word){word.start + i + 1, word.length - i - 1});
            return;
        }
        if (!set_flag(parser->options, letter)) {
            snprintf(message, sizeof message, "MPIP: unknown option -%c",
                     letter > ' ' && letter <= '~' ? letter : '?');
            reject(parser, message);
        }
    }
}

bool sonde_mpip_options_parse(const char *text, struct sonde_mpip_options *options,
                              void (*complain)(void *context, const char *message), void *context)
{
    memset(options, 0, sizeof *options);
    options->depth = 1;
    options->directory[0] = '.';

    struct parser parser = {text ? text : "", options, complain, context, true};
    for (struct word word; (word = next_word(&parser.cursor)).length;)
        parse_word(&parser, word);
    return parser.good;
}
