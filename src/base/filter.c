#include "base/filter.h"

#include "base/hash.h"
#include "base/pages.h"

#include <fnmatch.h>
#include <locale.h>
#include <string.h>

enum keyword {
    FILES_BEGIN,
    FILES_END,
    REGIONS_BEGIN,
    REGIONS_END,
    EXCLUDE,
    INCLUDE,
    MANGLED,
    DEMANGLED,
    NONE
};

static const char *const keywords[] = {
    [FILES_BEGIN] = "SCOREP_FILE_NAMES_BEGIN",
    [FILES_END] = "SCOREP_FILE_NAMES_END",
    [REGIONS_BEGIN] = "SCOREP_REGION_NAMES_BEGIN",
    [REGIONS_END] = "SCOREP_REGION_NAMES_END",
    [EXCLUDE] = "EXCLUDE",
    [INCLUDE] = "INCLUDE",
    [MANGLED] = "MANGLED",
    [DEMANGLED] = "DEMANGLED",
};

#define BLANKS " \t\n"

struct parser {
    struct sonde_filter *filter;
    char *at;
    unsigned line;
    enum keyword block;  /* its BEGIN, or NONE */
    enum keyword action; /* EXCLUDE, INCLUDE or NONE */
    bool is_mangled;
    struct sonde_error cause;
};

static enum keyword keyword_of(const char *word)
{
    enum keyword keyword = FILES_BEGIN;
    while (keyword != NONE && strcmp(word, keywords[keyword]) != 0)
        keyword++;
    return keyword;
}

static uint64_t hash_of(const char *text)
{
    return sonde_hash_bytes(0, text, strlen(text));
}

static bool has_wildcard(const char *word)
{
    for (; *word; word += *word == '\\' ? 2 : 1) {
        if (strchr("*?[", *word))
            return true;
    }
    return false;
}

static void unescape(char *word)
{
    char *out = word;
    for (; *word; word++) {
        word += *word == '\\';
        *out++ = *word;
    }
    *out = '\0';
}

static void add_rule(struct parser *parser, char *word)
{
    struct sonde_filter_rule *rule = &parser->filter->rules[parser->filter->count++];
    *rule = (struct sonde_filter_rule){word, !has_wildcard(word), parser->action == EXCLUDE,
                                       SONDE_FILTER_FILE, 0};
    if (parser->block == REGIONS_BEGIN)
        rule->subject = parser->is_mangled ? SONDE_FILTER_MANGLED : SONDE_FILTER_NAME;
    if (rule->is_literal) {
        unescape(word);
        rule->hash = hash_of(word);
    }
}

static bool take_inside_block(struct parser *parser, char *word, enum keyword keyword)
{
    enum keyword end = parser->block + 1;
    if (keyword == end) {
        parser->block = parser->action = NONE;
    } else if (keyword <= REGIONS_END) {
        return sonde_fail(&parser->cause, "%s comes before %s has closed the open block", word,
                          keywords[end]);
    } else if (keyword == EXCLUDE || keyword == INCLUDE) {
        parser->action = keyword;
        parser->is_mangled = false;
    } else if (parser->action == NONE) {
        return sonde_fail(&parser->cause, "expected EXCLUDE or INCLUDE before '%.200s'", word);
    } else if (keyword == NONE) {
        add_rule(parser, word);
    } else if (parser->block == FILES_BEGIN) {
        return sonde_fail(&parser->cause, "%s applies to region names, not to files", word);
    } else {
        parser->is_mangled = keyword == MANGLED;
    }
    return true;
}

static bool take_word(struct parser *parser, char *word)
{
    enum keyword keyword = keyword_of(word);
    if (parser->block != NONE)
        return take_inside_block(parser, word, keyword);
    if (keyword != FILES_BEGIN && keyword != REGIONS_BEGIN)
        return sonde_fail(&parser->cause, "expected %s or %s before '%.200s'",
                          keywords[REGIONS_BEGIN], keywords[FILES_BEGIN], word);
    parser->block = keyword;
    return true;
}

/* Takes the word at the cursor, which may be empty, and the blank or comment that ends it. */
static bool advance(struct parser *parser)
{
    char *word = parser->at;
    char *end = word;
    for (; !strchr(BLANKS "#", *end); end += *end == '\\' ? 2 : 1) {
        if (end[0] == '\\' && end[1] == '\n')
            return sonde_fail(&parser->cause, "a backslash ends the line, and escapes nothing");
    }
    char *last = *end == '#' ? strchr(end, '\n') : end;
    bool ends_line = *last == '\n';
    *end = '\0';
    if (*word && !take_word(parser, word))
        return false;
    parser->at = last + 1;
    parser->line += ends_line;
    return true;
}

static bool parse_source(struct sonde_filter *filter, const char *name, struct sonde_error *error)
{
    /* A word takes two bytes at least, and pages that stay untouched cost nothing. */
    filter->capacity = strlen(filter->source.text) / 2 + 1;
    filter->rules = sonde_pages_alloc(filter->capacity * sizeof *filter->rules);
    struct parser parser = {filter, filter->source.text, 1, NONE, NONE, false, {"out of memory"}};
    bool good = filter->rules != NULL;
    while (good && *parser.at)
        good = advance(&parser);
    if (good)
        return true;
    sonde_filter_free(filter);
    return sonde_fail(error, "%s:%u: %s", name, parser.line, parser.cause.text);
}

bool sonde_filter_read(struct sonde_filter *filter, const char *path, struct sonde_error *error)
{
    *filter = (struct sonde_filter){0};
    return sonde_text_file_read(&filter->source, path, error) && parse_source(filter, path, error);
}

bool sonde_filter_parse(struct sonde_filter *filter, const void *bytes, size_t size,
                        const char *name, struct sonde_error *error)
{
    *filter = (struct sonde_filter){0};
    return sonde_text_file_decode(&filter->source, bytes, size, name, error) &&
           parse_source(filter, name, error);
}

/* In the C locale, which glibc keeps ready, fnmatch allocates nothing, and the answer does not
 * depend on the program's settings. */
static bool matches(const char *pattern, const char *text)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t own = uselocale(plain);
    bool found = fnmatch(pattern, text, 0) == 0;
    uselocale(own);
    if (plain)
        freelocale(plain);
    return found;
}

/* A rule whose subject has no text is passed over. */
static bool last_match_excludes(const struct sonde_filter *filter, const char *const texts[3])
{
    uint64_t hashes[3];
    for (int i = 0; i < 3; i++)
        hashes[i] = texts[i] ? hash_of(texts[i]) : 0;
    for (size_t i = filter->count; i--;) {
        const struct sonde_filter_rule *rule = &filter->rules[i];
        const char *text = texts[rule->subject];
        if (text &&
            (rule->is_literal ? rule->hash == hashes[rule->subject] && !strcmp(rule->pattern, text)
                              : matches(rule->pattern, text)))
            return rule->excludes;
    }
    return false;
}

bool sonde_filter_excludes(const struct sonde_filter *filter, const char *file, const char *name,
                           const char *mangled)
{
    const char *const of_file[3] = {[SONDE_FILTER_FILE] = file && *file ? file : NULL};
    const char *const of_region[3] = {
        [SONDE_FILTER_NAME] = name,
        [SONDE_FILTER_MANGLED] = mangled && *mangled ? mangled : name,
    };
    return last_match_excludes(filter, of_file) || last_match_excludes(filter, of_region);
}

bool sonde_filter_uses(const struct sonde_filter *filter, enum sonde_filter_subject subject)
{
    for (size_t i = 0; i < filter->count; i++) {
        if (filter->rules[i].subject == subject)
            return true;
    }
    return false;
}

void sonde_filter_escape(const char *name, char *pattern)
{
    if (keyword_of(name) != NONE)
        *pattern++ = '\\';
    for (; *name; name++) {
        if (strchr(" #*?[]!\\", *name))
            *pattern++ = '\\';
        bool is_lost = strchr("\t\r\n", *name) || !strncmp(name, "\xc2\xa0", 2) ||
                       !strncmp(name, "\xef\xbb\xbf", 3);
        *pattern++ = (char)(is_lost ? '?' : *name);
    }
    *pattern = '\0';
}

void sonde_filter_free(struct sonde_filter *filter)
{
    sonde_pages_free(filter->rules, filter->capacity * sizeof *filter->rules);
    sonde_text_file_free(&filter->source);
    *filter = (struct sonde_filter){0};
}
