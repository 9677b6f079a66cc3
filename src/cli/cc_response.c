/* Response files, in which a build hands a compiler arguments that make too long a line. */
#include "base/alloc.h"
#include "cli/cc.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    MAX_FILES = 1000 /* since one may name itself */
};

/* NULL unless it is a regular file: what is read from a pipe would not reach the compiler. */
static char *text_of(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    char *text = sonde_calloc((size_t)status.st_size + 1, 1);
    text[fread(text, 1, (size_t)status.st_size, file)] = '\0';
    (void)fclose(file);
    return text;
}

/* Cuts the next word out of `*rest`, without its quotes and backslashes. NULL after the last. */
static char *next_word(char **rest)
{
    char *from = *rest;
    while (isspace((unsigned char)*from))
        from++;
    if (!*from)
        return NULL;
    char *word = from;
    char *to = from;
    for (char quote = 0; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (*from == quote)
            quote = 0;
        else if (!quote && (*from == '"' || *from == '\''))
            quote = *from;
        else
            *to++ = *from;
    }
    *rest = *from ? from + 1 : from;
    *to = '\0';
    return word;
}

void sonde_cc_add_argument(struct sonde_cc_job *job, const char *word)
{
    char *text = word[0] == '@' && job->texts.count < MAX_FILES ? text_of(word + 1) : NULL;
    if (!text) {
        sonde_words_add(&job->arguments, word);
        return;
    }
    sonde_words_add(&job->texts, text);
    while ((word = next_word(&text)))
        sonde_cc_add_argument(job, word);
}

void sonde_cc_free_job(struct sonde_cc_job *job)
{
    for (size_t i = 0; i < job->texts.count; i++)
        free((void *)job->texts.items[i]);
    free(job->texts.items);
    free(job->arguments.items);
    free(job->sources.items);
}
