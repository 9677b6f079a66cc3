/* The findings as a table, and in words. */
#include "views/findings/findings.h"

#include "base/alloc.h"
#include "views/activities.h"
#include "views/findings/survey.h"
#include "views/places.h"

#include <stdlib.h>
#include <string.h>

enum {
    IN_SUMMARY = 3
};

static const char doubt[] =
    "threads were often off the CPU; if other programs had their cores, the waits mislead";

static const struct sonde_location *location_of(const struct sonde_run *run, uint32_t node)
{
    return &run->nodes[sonde_answerable_node(run, node)].location;
}

static void put_finding(struct sonde_table *table, const struct sonde_finding *finding, double wall)
{
    uint32_t path = table->run->nodes[finding->node].path;
    sonde_put_text(table, finding->title);
    sonde_put_real(table, finding->lost)->estimated = true;
    sonde_put_real(table, finding->lost / wall);
    sonde_put_text(table, finding->rule);
    sonde_put_integer(table, path)->set = path;
    sonde_put_line(table, location_of(table->run, finding->node));
    sonde_put_text(table, finding->evidence);
    sonde_put_text(table, finding->advice);
}

bool sonde_build_findings(const struct sonde_request *request, struct sonde_table *table,
                          struct sonde_error *error)
{
    static const struct sonde_column columns[] = {{"title", "finding", SONDE_TEXT, false},
                                                  {"lost_s", "could save", SONDE_SECONDS, false},
                                                  {"share", "of the run", SONDE_SHARE, false},
                                                  {"rule", NULL, SONDE_TEXT, false},
                                                  {"path", "where", SONDE_PATH, true},
                                                  {"file", "file", SONDE_FILE, true},
                                                  {"line", "line", SONDE_ID, true},
                                                  {"evidence", "evidence", SONDE_TEXT, true},
                                                  {"advice", "advice", SONDE_TEXT, true}};
    struct sonde_findings findings;
    bool found = sonde_findings_of(request->run, false, &findings, error);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    for (size_t i = 0; i < findings.count; i++)
        put_finding(table, &findings.items[i], findings.wall);
    if (found && findings.caveat)
        sonde_run_warn(request->run, "%s", findings.caveat);
    if (findings.doubtful)
        sonde_run_warn(request->run, "%s", doubt);
    sonde_findings_free(&findings);
    return found;
}

static void print_place(const struct sonde_run *run, const struct sonde_page *page, uint32_t node)
{
    const struct sonde_location *location = location_of(run, node);
    char *line = location->file
                     ? sonde_format("%s:%u in ", basename(location->file), location->line)
                     : sonde_strdup("");
    char *path = sonde_path_within(run, run->nodes[node].path,
                                   sonde_room_after(page, strlen("    Where: ") + strlen(line)));
    sonde_page_line(page, SONDE_PLAIN, "    Where: %s%s", line, path);
    free(path);
    free(line);
}

static void print_finding(const struct sonde_run *run, const struct sonde_page *page,
                          const struct sonde_findings *findings, size_t index, bool in_full)
{
    const struct sonde_finding *finding = &findings->items[index];
    sonde_page_line(page, SONDE_BOLD, "%2zu. %s (%.0f%%)  %s", index + 1,
                    sonde_read_seconds(finding->lost).text, 100 * finding->lost / findings->wall,
                    finding->title);
    if (finding->node)
        print_place(run, page, finding->node);
    if (in_full) {
        sonde_page_line(page, SONDE_PLAIN, "    Why: %s", finding->evidence);
        sonde_page_line(page, SONDE_PLAIN, "    Try: %s", finding->advice);
    }
}

static void print_heading(const struct sonde_request *request, const struct sonde_page *page,
                          const struct sonde_findings *findings)
{
    const char *scope = request->ranks.count ? " in the whole run" : "";
    if (findings->count)
        sonde_page_line(page, SONDE_BOLD,
                        "What to fix first%s, by the most time that it could save", scope);
    else if (findings->caveat)
        sonde_page_line(page, SONDE_PLAIN, "No findings%s, but %s.", scope, findings->caveat);
    else
        sonde_page_line(page, SONDE_PLAIN,
                        "No findings%s: none of the faults that sonde knows costs much time.",
                        scope);
    if (findings->count && findings->caveat)
        sonde_page_line(page, SONDE_FAINT, "    There may be more: %s.", findings->caveat);
    if (findings->doubtful)
        sonde_page_line(page, SONDE_ALERT, "    Take care: %s.", doubt);
}

bool sonde_print_findings(const struct sonde_request *request, const struct sonde_page *page,
                          struct sonde_error *error)
{
    struct sonde_findings findings;
    bool found = sonde_findings_of(request->run, false, &findings, error);
    print_heading(request, page, &findings);
    for (size_t i = 0; i < findings.count && i < request->top; i++) {
        fputc('\n', page->out);
        print_finding(request->run, page, &findings, i, true);
    }
    if (findings.count > request->top)
        sonde_page_line(page, SONDE_FAINT, "And %zu more.", findings.count - request->top);
    sonde_findings_free(&findings);
    return found;
}

/* Only the first is explained, so that the summary stays on one screen. */
bool sonde_print_top_findings(const struct sonde_summary *summary, const struct sonde_page *page,
                              struct sonde_error *error)
{
    struct sonde_run *run = summary->request->run;
    struct sonde_findings findings;
    bool found = sonde_findings_of(run, sonde_trace_size(run) > SONDE_SUMMARY_TRACE_MIB << 20,
                                   &findings, error);
    fputc('\n', page->out);
    print_heading(summary->request, page, &findings);
    for (size_t i = 0; i < findings.count && i < IN_SUMMARY; i++)
        print_finding(run, page, &findings, i, i == 0);
    if (findings.count > 1)
        sonde_page_line(page, SONDE_FAINT, "    --view findings explains each of the %zu",
                        findings.count);
    sonde_findings_free(&findings);
    return found;
}
