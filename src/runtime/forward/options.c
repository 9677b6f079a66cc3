/* Tells a launcher's options from the program's arguments, which must never be changed. */
#include "base/programs.h"
#include "runtime/forward/forward.h"

#include <string.h>

bool sonde_is_option(const char *word, const char *names)
{
    return word[0] == '-' && sonde_is_listed(names, word + (word[1] == '-' ? 2 : 1));
}

/* Of options that are not named here, the value is told from the program by looking for it. */
static size_t known_values(char **option)
{
    if (sonde_is_option(*option, " mca gmca omca gomca prtemca pmixmca "))
        return 2;
    if (sonde_is_option(*option, " genv env "))
        return option[1] && strchr(option[1], '=') ? 1 : 2;
    return sonde_is_option(*option, " x launcher launcher-exec bootstrap bootstrap-exec rmk "
                                    "launch-agent job-name J prolog epilog task-prolog "
                                    "task-epilog export ");
}

size_t sonde_count_options(char **words)
{
    size_t count = 0;
    while (words[count] && words[count][0] == '-' && strcmp(words[count], "--") != 0) {
        char path[PATH_MAX];
        size_t values = known_values(words + count);
        const char *next = words[count + 1];
        if (!values && next && next[0] != '-' && strcmp(next, ":") != 0)
            values = !strchr(words[count], '=') && !sonde_program_path(next, path);
        for (count++; values && words[count]; values--)
            count++;
    }
    return count;
}

bool sonde_options_name(char **words, const char *flags, const char *variable)
{
    size_t count = sonde_count_options(words);
    size_t length = strlen(variable);
    for (size_t i = 0; i + 1 < count; i++) {
        if (sonde_is_option(words[i], flags) && strcspn(words[i + 1], "=") == length &&
            !strncmp(words[i + 1], variable, length))
            return true;
    }
    return false;
}
