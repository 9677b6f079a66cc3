/* CubeLib reads this with a scanner of its own: no comments, no empty-element tags for texts, and
 * no numeric entities. */
#include "export/cubex/cube.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/printable.h"

#include <stdlib.h>
#include <string.h>

void sonde_cube_text(FILE *out, const char *before, const char *text, const char *after)
{
    static const char special[] = "<>&\"";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;"};
    char *printable = sonde_printable(text ? text : "");
    fputs(before, out);
    for (const char *at = printable; *at; at++) {
        const char *found = strchr(special, *at);
        if (found) {
            fputs(entities[found - special], out);
        } else if (!strncmp(at, "\xef\xbf\xbe", 3) || !strncmp(at, "\xef\xbf\xbf", 3)) {
            fputc('?', out); /* valid UTF-8, but not in XML */
            at += 2;
        } else {
            fputc(*at, out);
        }
    }
    fputs(after, out);
    free(printable);
}

static void write_metric(FILE *out, size_t id, const struct sonde_cube_metric *metric)
{
    static const char *const types[] = {"UINT64", "DOUBLE", "MINDOUBLE", "MAXDOUBLE"};
    fprintf(out, "<metric id=\"%zu\" type=\"%s\">\n", id,
            metric->inclusive ? "INCLUSIVE" : "EXCLUSIVE");
    sonde_cube_text(out, "<disp_name>", metric->title ? metric->title : metric->name,
                    "</disp_name>\n");
    sonde_cube_text(out, "<uniq_name>", metric->name, "</uniq_name>\n");
    fprintf(out, "<dtype>%s</dtype>\n", types[metric->type]);
    sonde_cube_text(out, "<uom>", metric->unit, "</uom>\n");
    sonde_cube_text(out, "<url></url>\n<descr>", metric->about, "</descr>\n</metric>\n");
}

struct region {
    const char *name, *mangled, *paradigm, *role, *file;
    long line;
    bool calls_missed;
};

static void write_region(FILE *out, size_t id, struct region region)
{
    fprintf(out, "<region id=\"%zu\"", id);
    sonde_cube_text(out, " mod=\"", region.file, "\"");
    fprintf(out, " begin=\"%ld\" end=\"-1\">\n", region.line);
    sonde_cube_text(out, "<name>", *region.name ? region.name : "?", "</name>\n");
    sonde_cube_text(out, "<mangled_name>", region.mangled ? region.mangled : region.name,
                    "</mangled_name>\n");
    fprintf(out, "<paradigm>%s</paradigm>\n<role>%s</role>\n", region.paradigm, region.role);
    fprintf(out, "<url></url>\n<descr>%s</descr>\n</region>\n",
            region.calls_missed ? "Switched off during the run: its visits are a lower bound" : "");
}

static void write_program(FILE *out, const struct sonde_process *process)
{
    const char *program = sonde_process_property(process, "program");
    write_region(out, 0,
                 (struct region){sonde_path_base(program ? program : ""),
                                 sonde_process_property(process, "command"), "measurement",
                                 "artificial", NULL, -1, false});
}

/* A frame's line is that of a call or a sample, so only regions say where they begin. */
static void write_regions(FILE *out, const struct sonde_cube *cube)
{
    const struct sonde_run *run = cube->run;
    struct sonde_location *places = sonde_calloc(run->function_count, sizeof *places);
    for (size_t id = run->node_count; --id;) {
        const struct sonde_node *node = &run->nodes[id];
        if (!node->own_frame && (node->location.file || !places[node->function].file))
            places[node->function] = node->location;
    }
    write_program(out, run->ranks[0].process);
    for (size_t id = 1; id < run->function_count; id++) {
        const struct sonde_function *function = &run->functions[id];
        const struct sonde_location *place = &places[id];
        write_region(
            out, id,
            (struct region){
                function->name, function->kind == SONDE_KIND_OPENMP ? NULL : place->linkage_name,
                sonde_cube_paradigm(function, cube->works[id]),
                sonde_cube_role(function, cube->works[id]),
                function->kind == SONDE_KIND_MPI ? "MPI" : place->file,
                function->kind && place->line ? (long)place->line : -1, function->calls_missed});
    }
    free(places);
}

/* Readers take a number for a double, which must hold it exactly. */
static bool is_numeric(const char *value)
{
    value += *value == '-';
    size_t digits = strspn(value, "0123456789");
    return digits && digits <= 15 && !value[digits] && (value[0] != '0' || digits == 1);
}

static void write_parameter(FILE *out, const char *name)
{
    char *key = sonde_strdup(name);
    char *value = strchr(key, '=');
    if (value) {
        *value++ = '\0';
        fprintf(out, "<parameter partype=\"%s\"", is_numeric(value) ? "numeric" : "string");
        sonde_cube_text(out, " parkey=\"", key, "\"");
        sonde_cube_text(out, " parvalue=\"", value, "\"/>\n");
    }
    free(key);
}

static void write_call_tree(FILE *out, const struct sonde_run *run, const uint32_t *preorder)
{
    for (size_t i = 0; i < run->path_count; i++) {
        uint32_t path = preorder[i];
        const struct sonde_function *function = &run->functions[run->paths[path].function];
        fprintf(out, "<cnode id=\"%u\" calleeId=\"%u\">\n", path, run->paths[path].function);
        if (function->kind == SONDE_KIND_PARAMETER)
            write_parameter(out, function->name);
        uint32_t stays_open = i + 1 < run->path_count ? run->paths[preorder[i + 1]].parent : 0;
        for (; path != stays_open; path = run->paths[path].parent)
            fputs("</cnode>\n", out);
    }
    fputs("</cnode>\n", out);
}

void sonde_cube_write_anchor(const struct sonde_cube *cube, FILE *out)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"4.4\">\n"
          "<attr key=\"Creator\" value=\"sonde " SONDE_VERSION "\"/>\n"
          "<attr key=\"CUBE_CT_AGGR\" value=\"SUM\"/>\n"
          "<doc>\n<mirrors>\n</mirrors>\n</doc>\n<metrics>\n",
          out);
    for (size_t id = 0; id < cube->metric_count; id++)
        write_metric(out, id, &cube->metrics[id]);
    fputs("</metrics>\n<program>\n", out);
    write_regions(out, cube);
    write_call_tree(out, cube->run, cube->preorder);
    fputs("</program>\n", out);
    sonde_cube_write_system(cube, out);
    fputs("</cube>\n", out);
}
