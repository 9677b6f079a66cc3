/* Finds out what a compiler's arguments ask for. */
#include "base/alloc.h"
#include "base/programs.h"
#include "cli/cc.h"

#include <string.h>

void sonde_words_add(struct sonde_words *words, const char *word)
{
    if (!words->count)
        words->items = sonde_grow(words->items, 0, sizeof *words->items);
    words->items[words->count++] = word;
    words->items = sonde_grow(words->items, words->count, sizeof *words->items);
}

static bool starts_with(const char *word, const char *start)
{
    return strncmp(word, start, strlen(start)) == 0;
}

static bool is_source(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && sonde_is_listed(" c i cc cp cxx cpp CPP c++ C ii f for ftn fpp f90 f95 f03 f08 "
                                  "F FOR FTN FPP F90 F95 F03 F08 ",
                                  dot + 1);
}

/* `language` is that of the last -x. */
static bool is_header(const char *path, const char *language)
{
    const char *dot = strrchr(path, '.');
    if (strcmp(language, "none") != 0)
        return strstr(language, "-header");
    return dot && sonde_is_listed(" h hh H hp hxx hpp HPP h++ tcc ", dot + 1);
}

static bool takes_next_word(const char *flag)
{
    return sonde_is_listed(" -o -x -I -L -D -U -J -B -T -u -z -e -MF -MT -MQ -MJ -include -imacros "
                           "-isystem -iquote -idirafter -isysroot -iprefix -Xlinker -Xassembler "
                           "-Xpreprocessor -Xclang -mllvm -target --param --sysroot ",
                           flag);
}

static void read_flag(struct sonde_cc_job *job, const char *flag, const char *next)
{
    if (starts_with(flag, "-o"))
        job->output = flag[2] ? flag + 2 : next;
    job->makes_object |= !strcmp(flag, "-c");
    job->makes_text |= sonde_is_listed(" -E -S -M -MM -fsyntax-only -### ", flag);
    job->partial_link |= !strcmp(flag, "-r");
    job->chooses_language |= starts_with(flag, "-x");
    job->debug_info |= starts_with(flag, "-g") && !starts_with(flag, "-gcc");
    job->openmp |= starts_with(flag, "-fopenmp");
    job->lto |= starts_with(flag, "-flto");
    job->pipes |= !strcmp(flag, "-pipe");
    job->narrow |= sonde_is_listed(" -m16 -m32 -mx32 ", flag);
}

struct sonde_cc_job sonde_cc_read_job(char **arguments)
{
    struct sonde_cc_job job = {0};
    for (; *arguments; arguments++)
        sonde_cc_add_argument(&job, *arguments);
    const char *language = "none";
    bool only_headers = true;
    for (size_t i = 0; i < job.arguments.count; i++) {
        const char *word = job.arguments.items[i];
        const char *next = job.arguments.items[i + 1];
        if (word[0] == '-' && word[1]) {
            read_flag(&job, word, next);
            if (starts_with(word, "-x"))
                language = word[2] || !next ? word + 2 : next;
            i += takes_next_word(word);
            continue;
        }
        job.has_inputs = true;
        only_headers &= is_header(word, language);
        if (is_source(word) || job.chooses_language)
            sonde_words_add(&job.sources, word);
    }
    job.makes_text |= job.has_inputs && only_headers; /* they are precompiled */
    return job;
}
