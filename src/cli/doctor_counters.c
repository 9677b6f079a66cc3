#include "adapters/counters/rehearsal.h"
#include "base/alloc.h"
#include "cli/doctor.h"
#include "views/render.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The counters that cannot be measured for one cause. */
struct lack {
    char *problem;
    char *names;
};

struct census {
    const struct sonde_counter_source *source;
    const struct sonde_page *page; /* NULL to print nothing */
    size_t usable;
    struct lack *lacks;
    size_t lack_count;
};

static void add_lack(struct census *census, const char *name, const char *problem)
{
    for (struct lack *lack = census->lacks; lack < census->lacks + census->lack_count; lack++) {
        if (strcmp(lack->problem, problem) == 0) {
            char *names = sonde_format("%s, %s", lack->names, name);
            free(lack->names);
            lack->names = names;
            return;
        }
    }
    census->lacks = sonde_grow(census->lacks, census->lack_count, sizeof *census->lacks);
    census->lacks[census->lack_count++] = (struct lack){sonde_strdup(problem), sonde_strdup(name)};
}

static void take_offer(void *context, const char *name, const char *about, const char *problem)
{
    struct census *census = context;
    if (problem) {
        add_lack(census, name, problem);
        return;
    }
    census->usable++;
    char *item = sonde_format("%s:%s", census->source->name, name);
    if (census->page)
        sonde_page_line(census->page, SONDE_PLAIN, "  %-28s %s", item, about ? about : "");
    free(item);
}

static void free_census(struct census *census)
{
    for (size_t i = 0; i < census->lack_count; i++) {
        free(census->lacks[i].problem);
        free(census->lacks[i].names);
    }
    free(census->lacks);
}

void sonde_doctor_sources(void)
{
    for (size_t i = 0; sonde_counter_sources[i]; i++) {
        struct census census = {.source = sonde_counter_sources[i]};
        sonde_counters_list(census.source, take_offer, &census);
        bool usable = census.usable || !census.lack_count;
        char *name = sonde_format("counters: %s", census.source->name);
        sonde_doctor_line(name, usable, usable ? census.source->about : census.lacks[0].problem);
        free(name);
        free_census(&census);
    }
}

void sonde_doctor_counters(void)
{
    struct sonde_page page = sonde_page_for(stdout);
    sonde_page_line(&page, SONDE_PLAIN,
                    "Names for 'sonde run --counters'. A source alone stands for its usual set.");
    for (size_t i = 0; sonde_counter_sources[i]; i++) {
        struct census census = {.source = sonde_counter_sources[i], .page = &page};
        putchar('\n');
        sonde_page_line(&page, SONDE_BOLD, "%s: %s", census.source->name, census.source->about);
        sonde_counters_list(census.source, take_offer, &census);
        for (size_t k = 0; k < census.lack_count; k++) {
            sonde_page_line(&page, SONDE_PLAIN, "  Not here: %s", census.lacks[k].problem);
            sonde_page_line(&page, SONDE_FAINT, "    %s", census.lacks[k].names);
        }
        free_census(&census);
    }
}
