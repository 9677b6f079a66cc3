#include "analysis/ucx_description.h"

#include "base/alloc.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A size as UCX prints it, such as 8256 or 256K, which ".." must follow. */
static uint64_t size_before_range(const char *text)
{
    static const char units[] = "KMGT";
    if (!isdigit((unsigned char)*text))
        return SONDE_UCX_NO_THRESHOLD;
    char *end = NULL;
    uint64_t size = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    if (strncmp(unit ? end + 1 : end, "..", 2) != 0 || size > UINT64_MAX >> shift)
        return SONDE_UCX_NO_THRESHOLD;
    return size << shift;
}

/* "md[1]/sysv/sysdev[255] seg 4294967295 am am_bw#0": the roles are the words after the first that
 * are not about the size of a segment. */
static void read_roles(struct sonde_ucx_lane *lane, char *text)
{
    char *rest = NULL;
    strtok_r(text, " ", &rest);
    for (const char *word; (word = strtok_r(NULL, " ", &rest));) {
        size_t length = strlen(lane->roles);
        if (strcmp(word, "seg") != 0 && !isdigit((unsigned char)*word))
            snprintf(lane->roles + length, sizeof lane->roles - length, "%s%s", length ? " " : "",
                     word);
    }
}

/* "lane[0]:  1:sysv/memory.0 md[1]  -> ...", where .0 is the path and no part of the device. */
static void read_lane(struct sonde_ucx_description *description, char *line)
{
    struct sonde_ucx_lane lane = {0};
    char *arrow = strstr(line, "-> ");
    if (!arrow || description->lane_count == SONDE_UCX_MAX_LANES ||
        sscanf(line, "lane[%*[0-9]]: %*[0-9]:%63[^/ ]/%63s", lane.transport, lane.device) != 2)
        return;
    char *path = strrchr(lane.device, '.');
    if (path)
        *path = '\0';
    read_roles(&lane, arrow + strlen("-> "));
    description->lanes[description->lane_count++] = lane;
}

/* "tag_send: 0..<egr/short>..93..<egr/bcopy>..8256..<rndv>..(inf)" */
static uint64_t threshold_in_line(const char *line)
{
    const char *start = strstr(line, "..<rndv>");
    if (!start)
        return SONDE_UCX_NO_THRESHOLD;
    while (start > line && isdigit((unsigned char)start[-1]))
        start--;
    return size_before_range(start);
}

/* The kind of send whose table has this heading; SONDE_UCX_SENDS for any other table. */
static enum sonde_ucx_send send_in_heading(const char *line)
{
    static const char *const headings[SONDE_UCX_SENDS] = {
        [SONDE_UCX_SEND_PLAIN] = "ucp_tag_send* from host memory",
        [SONDE_UCX_SEND_FAST] = "ucp_tag_send*(fast-completion) from host memory",
        [SONDE_UCX_SEND_MULTI] = "ucp_tag_send*(multi) from host memory",
    };
    enum sonde_ucx_send send = 0;
    while (send < SONDE_UCX_SENDS && !strstr(line, headings[send]))
        send++;
    return send;
}

/* `table` is the kind of send whose threshold is being looked for, or SONDE_UCX_SENDS. A row is
 * like "| 5029..inf | (?) rendezvous zero-copy read from remote | cma/memory |". */
static enum sonde_ucx_send read_table_line(struct sonde_ucx_description *description,
                                           enum sonde_ucx_send table, const char *line)
{
    if (strstr(line, " by ucp_")) {
        table = send_in_heading(line);
        if (table != SONDE_UCX_SENDS)
            description->rendezvous[table] = SONDE_UCX_NO_THRESHOLD;
        return table;
    }
    if (table == SONDE_UCX_SENDS || !strstr(line, "rendezvous"))
        return table;
    description->rendezvous[table] = size_before_range(line + strspn(line, "| "));
    return SONDE_UCX_SENDS;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

void sonde_ucx_description_parse(struct sonde_ucx_description *description, const char *text)
{
    description->lane_count = 0;
    for (size_t send = 0; send < SONDE_UCX_SENDS; send++)
        description->rendezvous[send] = SONDE_UCX_NO_THRESHOLD;
    enum sonde_ucx_send table = SONDE_UCX_SENDS;
    char *copy = sonde_strdup(text);
    char *rest = copy;
    for (char *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, "# ");
        if (starts_with(line, "lane["))
            read_lane(description, line);
        else if (starts_with(line, "tag_send:"))
            description->rendezvous[SONDE_UCX_SEND_PLAIN] = threshold_in_line(line);
        else if (starts_with(line, "tag_send_nbr:"))
            description->rendezvous[SONDE_UCX_SEND_FAST] = threshold_in_line(line);
        else if (*line == '|')
            table = read_table_line(description, table, line);
    }
    free(copy);
}

static bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)); at++) {
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    }
    return false;
}

const struct sonde_ucx_lane *sonde_ucx_lane_for(const struct sonde_ucx_description *description,
                                                const char *role)
{
    for (size_t i = 0; i < description->lane_count; i++) {
        if (has_word(description->lanes[i].roles, role))
            return &description->lanes[i];
    }
    return NULL;
}
