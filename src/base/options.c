#include "base/options.h"

#include "base/option_scorep.h"
#include "base/option_table.h"
#include "base/suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "SONDE_"

const char *sonde_option_variable(const struct sonde_option *option, char name[SONDE_VARIABLE_SIZE])
{
    snprintf(name, SONDE_VARIABLE_SIZE, PREFIX "%s", option->name);
    for (char *letter = name; *letter; letter++) {
        if (*letter == '-')
            *letter = '_';
        else if (*letter >= 'a' && *letter <= 'z')
            *letter = (char)(*letter - 'a' + 'A');
    }
    return name;
}

void sonde_options_default(struct sonde_options *options)
{
    struct sonde_error error;
    *options = (struct sonde_options){0};
    for (const struct sonde_option *option = sonde_option_table; option->name; option++) {
        if (option->initial)
            sonde_option_parse(option, option->initial, options, &error);
    }
}

static const char *message_about(const char *variable, const struct sonde_error *cause,
                                 struct sonde_error *message)
{
    bool is_named = !strncmp(cause->text, variable, strlen(variable));
    sonde_fail(message, "%s%s%s", is_named ? "" : variable, is_named ? "" : ": ", cause->text);
    return message->text;
}

void sonde_options_load(struct sonde_options *options,
                        void (*complain)(void *context, const char *message, bool is_ours),
                        void *context)
{
    struct sonde_error cause;
    struct sonde_error message;
    sonde_options_default(options);
    for (const struct sonde_foreign_variable *row = sonde_foreign_variables; row->name; row++) {
        const char *value = getenv(row->name);
        cause.text[0] = '\0';
        if (value && row->apply && !row->apply(options, value, &cause) && complain)
            complain(context, message_about(row->name, &cause, &message), false);
    }
    for (const struct sonde_option *option = sonde_option_table; option->name; option++) {
        char name[SONDE_VARIABLE_SIZE];
        const char *value = getenv(sonde_option_variable(option, name));
        if (value && *value && !sonde_option_parse(option, value, options, &cause) && complain)
            complain(context, message_about(name, &cause, &message), true);
    }
}

/* A name that resembles none of ours is left alone: it may be the user's own. */
static void check_name(const char *name, void (*complain)(const char *message))
{
    struct sonde_suggestion suggestion = {.typed = name + strlen(PREFIX), .prefix = PREFIX};
    for (const struct sonde_option *option = sonde_option_table; option->name; option++) {
        char known[SONDE_VARIABLE_SIZE];
        if (!strcmp(name, sonde_option_variable(option, known)))
            return;
        sonde_suggest(&suggestion, known + strlen(PREFIX));
    }
    if (suggestion.hint[0]) {
        struct sonde_error message;
        sonde_fail(&message, "ignoring the unknown variable %s%s", name, suggestion.hint);
        complain(message.text);
    }
}

void sonde_options_check_spelling(void (*complain)(const char *message))
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, PREFIX, strlen(PREFIX)) != 0)
            continue;
        char name[SONDE_VARIABLE_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        check_name(name, complain);
    }
    sonde_scorep_note_unused(complain);
}
