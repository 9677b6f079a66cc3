#include "base/selection.h"

#include "base/pages.h"

#include <string.h>

static const size_t room = SONDE_MAX_INTERVALS * sizeof(struct sonde_instances);

/* Keeps `*number` where there is no digit. False if the number is too large. */
static bool take_number(const char **text, uint64_t *number)
{
    if (**text >= '0' && **text <= '9')
        *number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **text - '0', number))
            return false;
    }
    return true;
}

/* Returns what is wrong with the word, or NULL. */
static const char *parse_interval(const char *word, struct sonde_instances *interval)
{
    bool fits = take_number(&word, &interval->first);
    if (*word == ':') {
        word++;
        fits = take_number(&word, &interval->last);
    } else {
        interval->last = interval->first;
    }
    if (!fits)
        return "has a number that is too large";
    if (*word)
        return "is not N, A:B, A: or :B (a region's name cannot hold blanks)";
    return interval->first > interval->last ? "ends before it begins" : NULL;
}

static bool parse_line(struct sonde_selection *selection, char *line, struct sonde_error *cause)
{
    char *rest = NULL;
    const char *name = strtok_r(line, " \t", &rest);
    if (!name || *name == '#')
        return true;
    const char *word = strtok_r(NULL, " \t,", &rest);
    do {
        struct sonde_instances interval = {name, 0, UINT64_MAX};
        const char *fault = word ? parse_interval(word, &interval) : NULL;
        if (fault)
            return sonde_fail(cause, "'%.80s' %s", word, fault);
        if (selection->count == SONDE_MAX_INTERVALS)
            return sonde_fail(cause, "there are more than %d intervals", SONDE_MAX_INTERVALS);
        selection->intervals[selection->count++] = interval;
    } while ((word = strtok_r(NULL, " \t,", &rest)));
    return true;
}

static int compare(const struct sonde_instances *interval, const char *name, uint64_t first)
{
    int order = strcmp(interval->name, name);
    return order ? order : (interval->first > first) - (interval->first < first);
}

/* Shell's sort, since qsort may call malloc. */
static void sort(struct sonde_instances *intervals, size_t count)
{
    for (size_t gap = count / 2; gap; gap = gap == 2 ? 1 : gap * 5 / 11) {
        for (size_t i = gap; i < count; i++) {
            struct sonde_instances moved = intervals[i];
            size_t at = i;
            for (; at >= gap && compare(&intervals[at - gap], moved.name, moved.first) > 0;
                 at -= gap)
                intervals[at] = intervals[at - gap];
            intervals[at] = moved;
        }
    }
}

static void merge(struct sonde_selection *selection)
{
    struct sonde_instances *kept = selection->intervals;
    for (size_t i = 1; i < selection->count; i++) {
        struct sonde_instances next = selection->intervals[i];
        if (strcmp(next.name, kept->name) != 0 || next.first > kept->last)
            *++kept = next;
        else if (next.last > kept->last)
            kept->last = next.last;
    }
    selection->count = (size_t)(kept - selection->intervals) + 1;
}

static bool parse_lines(struct sonde_selection *selection, const char *name,
                        struct sonde_error *error)
{
    if (!(selection->intervals = sonde_pages_alloc(room)))
        return sonde_fail(error, "%s: out of memory", name);
    char *rest = selection->source.text;
    for (size_t number = 1; rest; number++) {
        struct sonde_error cause;
        if (!parse_line(selection, strsep(&rest, "\n"), &cause))
            return sonde_fail(error, "%s:%zu: %s", name, number, cause.text);
    }
    if (!selection->count)
        return sonde_fail(error, "%s names no region, so nothing would be recorded", name);
    sort(selection->intervals, selection->count);
    merge(selection);
    return true;
}

static bool parse_source(struct sonde_selection *selection, const char *name,
                         struct sonde_error *error)
{
    bool parsed = parse_lines(selection, name, error);
    if (!parsed)
        sonde_selection_free(selection);
    return parsed;
}

bool sonde_selection_read(struct sonde_selection *selection, const char *path,
                          struct sonde_error *error)
{
    *selection = (struct sonde_selection){0};
    return sonde_text_file_read(&selection->source, path, error) &&
           parse_source(selection, path, error);
}

bool sonde_selection_parse(struct sonde_selection *selection, const void *bytes, size_t size,
                           const char *name, struct sonde_error *error)
{
    *selection = (struct sonde_selection){0};
    return sonde_text_file_decode(&selection->source, bytes, size, name, error) &&
           parse_source(selection, name, error);
}

/* The region's last interval that begins no later than `instance`, or NULL. */
static const struct sonde_instances *interval_at(const struct sonde_selection *selection,
                                                 const char *name, uint64_t instance)
{
    size_t low = 0;
    for (size_t high = selection->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare(&selection->intervals[middle], name, instance) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct sonde_instances *interval = low ? &selection->intervals[low - 1] : NULL;
    return interval && strcmp(interval->name, name) == 0 ? interval : NULL;
}

bool sonde_selection_lists(const struct sonde_selection *selection, const char *name)
{
    return interval_at(selection, name, UINT64_MAX);
}

bool sonde_selection_has(const struct sonde_selection *selection, const char *name,
                         uint64_t instance)
{
    const struct sonde_instances *interval = interval_at(selection, name, instance);
    return interval && instance <= interval->last;
}

void sonde_selection_free(struct sonde_selection *selection)
{
    sonde_pages_free(selection->intervals, room);
    sonde_text_file_free(&selection->source);
    *selection = (struct sonde_selection){0};
}
