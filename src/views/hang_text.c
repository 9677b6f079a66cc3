/* The diagnosis of a hang in sentences. */
#include "views/hang.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEPS_SHOWN = 6,
    KNOTS_IN_WARNINGS = 10
};

static const double long_silence = 1;

/* Frees `more`. */
static void append(char **text, char *more)
{
    sonde_join(text, "", more);
}

static char *comm_text(const struct sonde_run *run, uint32_t comm)
{
    const struct sonde_comm *known = &run->comms[comm];
    if (known->name)
        return sonde_strdup(known->name);
    return sonde_format("communicator %u%s%s", comm, known->creator ? " from " : "",
                        known->creator ? known->creator : "");
}

static bool is_one(const struct sonde_rank_list *ranks)
{
    return ranks->count == 1 && ranks->ranges[0].first == ranks->ranges[0].last;
}

/* Waiters that share something, in the order of their first. */
struct groups {
    struct group {
        const struct sonde_waiter *waiter; /* the first */
        const struct sonde_need *need;
        struct sonde_rank_list ranks;
        double least, most; /* of their times */
    } * items;
    size_t count;
    struct sonde_map numbers;
};

static void join(struct groups *groups, uint64_t a, uint64_t b, const struct sonde_waiter *waiter,
                 const struct sonde_need *need)
{
    size_t index = sonde_map_number(&groups->numbers, a, b) - 1;
    if (index == groups->count) {
        groups->items = sonde_grow(groups->items, groups->count++, sizeof *groups->items);
        groups->items[index] = (struct group){waiter, need, .least = NAN, .most = NAN};
    }
    struct group *group = &groups->items[index];
    uint32_t rank = waiter->rank->number;
    if (!group->ranks.count || group->ranks.ranges[group->ranks.count - 1].last != rank)
        sonde_rank_list_add(&group->ranks, rank, rank);
    group->least = fmin(group->least, waiter->time);
    group->most = fmax(group->most, waiter->time);
}

static void free_groups(struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].ranks.ranges);
    free(groups->items);
    sonde_map_free(&groups->numbers);
}

static void print_rest(const struct sonde_page *page, size_t count, size_t most)
{
    if (count > most)
        sonde_page_line(page, SONDE_FAINT, "  and %s more; see sonde report --view hang --top N",
                        sonde_read_count(count - most).text);
}

/* What follows "rank 3, which". */
static char *state_text(const struct sonde_hang *hang, const struct sonde_waiter *waiter)
{
    if (!waiter)
        return sonde_strdup("left no record");
    const char *call = sonde_waiter_call(hang->run, waiter);
    const char *is = hang->running ? "is" : "was";
    if (waiter->doing >= SONDE_STANCE_FINISHED)
        return sonde_strdup(waiter->doing == SONDE_STANCE_DIED ? "died" : "has finished");
    if (waiter->doing != SONDE_STANCE_WORK)
        return sonde_format("%s %s %s", is, waiter->doing == SONDE_STANCE_POLLS ? "polling" : "in",
                            call);
    double silence = hang->last_seen - waiter->seen;
    if (hang->running || silence < long_silence || !hang->run->sampled)
        return sonde_format("%s outside MPI", is);
    return sonde_format("was outside MPI, dead or asleep for the last %s",
                        sonde_read_seconds(silence).text);
}

static char *cycle_text(const struct sonde_hang *hang, const struct sonde_knot *knot)
{
    char *text = sonde_strdup("cycle ");
    for (size_t i = 0; i < knot->step_count && i < STEPS_SHOWN; i++) {
        const struct sonde_waiter *waiter = knot->steps[i];
        append(&text, sonde_format("rank %u (%s) -> ", waiter->rank->number,
                                   sonde_waiter_call(hang->run, waiter)));
    }
    if (knot->step_count > STEPS_SHOWN)
        append(&text, sonde_format("%zu more -> ", knot->step_count - STEPS_SHOWN));
    append(&text, sonde_format("rank %u", knot->end->rank->number));
    return text;
}

static char *dead_end_text(const struct sonde_hang *hang, const struct sonde_knot *knot,
                           const struct sonde_rank_list *ranks)
{
    const struct sonde_waiter *waiter = knot->steps[0];
    char *text = sonde_rank_list_phrase(ranks);
    char *state = state_text(hang, knot->end);
    append(&text,
           sonde_format(" wait%s in %s for rank %u, which %s", is_one(ranks) ? "s" : "",
                        sonde_waiter_call(hang->run, waiter), knot->end->rank->number, state));
    free(state);
    return text;
}

/* A sentence for each cycle, and one for all that wait in one call for one rank that has left.
 * Returns at most `most` of them, ended by NULL, and their full number in `count`. */
static char **knot_sentences(const struct sonde_hang *hang, size_t most, size_t *count)
{
    static const char *const titles[] = {[SONDE_VERDICT_PROBABLE] =
                                             "Probable deadlock, unless a polling rank gives up",
                                         [SONDE_VERDICT_DEADLOCK] = "Deadlock",
                                         [SONDE_VERDICT_PEER_DIED] = "Stuck"};
    struct groups groups = {0};
    char **sentences = sonde_calloc(hang->knot_count + 1, sizeof *sentences);
    const struct sonde_knot **firsts = sonde_calloc(hang->knot_count + 1, sizeof(void *));
    for (const struct sonde_knot *knot = hang->knots; knot < hang->knots + hang->knot_count;
         knot++) {
        const struct sonde_waiter *waiter = knot->steps[0];
        firsts[groups.count] = knot;
        join(&groups, (uintptr_t)knot->end,
             sonde_pair(knot->verdict, hang->run->nodes[waiter->node].function), waiter, NULL);
    }
    for (size_t i = 0; i < groups.count && i < most; i++) {
        const struct sonde_knot *knot = firsts[i];
        sentences[i] = sonde_format("%s: ", titles[knot->verdict]);
        append(&sentences[i], knot->end == knot->steps[0]
                                  ? cycle_text(hang, knot)
                                  : dead_end_text(hang, knot, &groups.items[i].ranks));
    }
    *count = groups.count;
    free((void *)firsts);
    free_groups(&groups);
    return sentences;
}

void sonde_print_knots(const struct sonde_hang *hang, const struct sonde_page *page, size_t most)
{
    size_t count = 0;
    char **sentences = knot_sentences(hang, most, &count);
    if (count)
        fputc('\n', page->out);
    for (char **sentence = sentences; *sentence; sentence++) {
        sonde_page_line(page, SONDE_ALERT, "%s", *sentence);
        free(*sentence);
    }
    print_rest(page, count, most);
    free((void *)sentences);
}

void sonde_warn_of_knots(const struct sonde_hang *hang)
{
    size_t count = 0;
    char **sentences = hang->knot_count ? knot_sentences(hang, KNOTS_IN_WARNINGS, &count) : NULL;
    for (char **sentence = sentences; sentence && *sentence; sentence++) {
        sonde_run_warn(hang->run, "%s", *sentence);
        free(*sentence);
    }
    free((void *)sentences);
}

static char *time_text(const struct group *group)
{
    if (!(group->most > 0))
        return sonde_strdup("");
    struct sonde_reading least = sonde_read_seconds(group->least);
    struct sonde_reading most = sonde_read_seconds(group->most);
    bool alike = strcmp(least.text, most.text) == 0;
    return sonde_format(" for %s%s%s", least.text, alike ? "" : " to ", alike ? "" : most.text);
}

static void print_place(const struct sonde_hang *hang, const struct sonde_page *page,
                        const struct group *group)
{
    static const char *const doings[] = {
        [SONDE_STANCE_WORK] = "outside MPI",  [SONDE_STANCE_CALL] = "in",
        [SONDE_STANCE_POLLS] = "polling",     [SONDE_STANCE_FINALIZE] = "in",
        [SONDE_STANCE_FINISHED] = "finished", [SONDE_STANCE_DIED] = "died"};
    const struct sonde_run *run = hang->run;
    const struct sonde_waiter *waiter = group->waiter;
    const char *call = sonde_waiter_call(run, waiter);
    char *place = sonde_waiter_place(run, waiter);
    char *text = sonde_rank_list_phrase(&group->ranks);
    bool needs_in = waiter->doing == SONDE_STANCE_WORK || waiter->doing == SONDE_STANCE_DIED;
    append(&text, sonde_format(": %s", doings[waiter->doing]));
    if (call)
        append(&text, sonde_format("%s %s", needs_in ? ", in" : "", call));
    append(&text, time_text(group));
    if (place)
        append(&text, sonde_format(", %s %s", call ? "called from" : "last sampled in", place));
    sonde_page_line(page, SONDE_PLAIN, "  %s", text);
    if (waiter->node) {
        char *path = sonde_path_text(run, run->nodes[waiter->node].path);
        sonde_page_line(page, SONDE_FAINT, "    %s", path);
        free(path);
    }
    free(text);
    free(place);
}

void sonde_print_places(const struct sonde_hang *hang, const struct sonde_request *request,
                        const struct sonde_page *page, size_t most)
{
    const struct sonde_run *run = hang->run;
    struct groups groups = {0};
    for (size_t i = 0; i < hang->waiter_count; i++) {
        const struct sonde_waiter *waiter = &hang->waiters[i];
        const struct sonde_node *node = &run->nodes[waiter->node];
        uint32_t line = sonde_waiter_call(run, waiter) ? run->nodes[node->parent].location.line : 0;
        if (sonde_request_has(request, waiter->rank->number))
            join(&groups, node->path, sonde_pair(waiter->doing, line), waiter, NULL);
    }
    sonde_print_title(page, "Ranks by call path");
    for (size_t i = 0; i < groups.count && i < most; i++)
        print_place(hang, page, &groups.items[i]);
    print_rest(page, groups.count, most);
    free_groups(&groups);
}

static char *message_text(const struct sonde_hang *hang, const struct sonde_need *need)
{
    char *text =
        sonde_strdup(need->action == SONDE_ACTION_SEND ? "to send to " : "to receive from ");
    append(&text, need->rank < 0    ? sonde_strdup("any source")
                  : need->peer >= 0 ? sonde_format("rank %lld", (long long)need->peer)
                                    : sonde_format("its member %d", need->rank));
    char *comm = comm_text(hang->run, need->comm);
    append(&text, need->tag < 0 ? sonde_format(" (any tag, %s)", comm)
                                : sonde_format(" (tag %d, %s)", need->tag, comm));
    free(comm);
    return text;
}

static char *collective_text(const struct sonde_hang *hang, const struct sonde_need *need)
{
    const struct sonde_party *party = &hang->parties[need->party];
    char *text = sonde_strdup(need->blocking ? "on " : "for a collective on ");
    append(&text, comm_text(hang->run, need->comm));
    if (!party->ranks.count) {
        append(&text, sonde_strdup(party->open ? "" : "; all its ranks have arrived"));
        return text;
    }
    append(&text, sonde_strdup(party->open ? "; missing, as far as is recorded: " : "; missing: "));
    append(&text, sonde_rank_list_phrase(&party->ranks));
    return text;
}

static void print_need(const struct sonde_hang *hang, const struct sonde_page *page,
                       const struct group *group)
{
    const struct sonde_need *need = group->need;
    const struct sonde_rank_list *party = &hang->parties[need->party].ranks;
    char *text = sonde_rank_list_phrase(&group->ranks);
    append(&text, sonde_format(" in %s: ", sonde_waiter_call(hang->run, group->waiter)));
    append(&text, need->action == SONDE_ACTION_UNKNOWN      ? sonde_strdup("for an unknown peer")
                  : need->action == SONDE_ACTION_COLLECTIVE ? collective_text(hang, need)
                                                            : message_text(hang, need));
    if (need->matched && need->action != SONDE_ACTION_COLLECTIVE) {
        append(&text, sonde_strdup(", matched"));
    } else if (is_one(party) && need->rank >= 0) {
        append(&text, sonde_strdup(", which "));
        append(&text, state_text(hang, sonde_hang_waiter(hang, party->ranges[0].first)));
    }
    sonde_page_line(page, SONDE_PLAIN, "  %s", text);
    free(text);
}

/* Returns how many the waiter has. */
static size_t join_needs(const struct sonde_hang *hang, struct groups *groups,
                         const struct sonde_waiter *waiter, bool matched)
{
    size_t count = 0;
    for (size_t i = 0; i < waiter->need_count; i++) {
        const struct sonde_need *need = &waiter->needs[i];
        uint64_t what = sonde_pair(hang->run->nodes[waiter->node].function,
                                   need->action << 1 | (unsigned)matched);
        count += need->awaited;
        if (need->awaited && need->matched == matched)
            join(groups, sonde_hash_add(sonde_hash_add(0, what), need->comm),
                 sonde_pair(need->party, (uint32_t)need->tag), waiter, need);
    }
    return count;
}

void sonde_print_needs(const struct sonde_hang *hang, const struct sonde_request *request,
                       const struct sonde_page *page, size_t most)
{
    struct groups groups = {0};
    bool several = false;
    /* What has found its other half comes last. */
    for (int matched = 0; matched < 2; matched++) {
        for (size_t i = 0; i < hang->waiter_count; i++) {
            if (sonde_request_has(request, hang->waiters[i].rank->number))
                several |= join_needs(hang, &groups, &hang->waiters[i], matched) > 1;
        }
    }
    if (groups.count)
        sonde_print_title(page, hang->running ? "Who waits for whom" : "Who was waiting for whom");
    for (size_t i = 0; i < groups.count && i < most; i++)
        print_need(hang, page, &groups.items[i]);
    print_rest(page, groups.count, most);
    if (several)
        sonde_page_line(page, SONDE_FAINT, "  Some of a call's operations may have completed.");
    if (groups.count && !hang->run->sampled)
        sonde_page_line(page, SONDE_FAINT,
                        "  Requests and verdicts need samples; see --disable of 'sonde run'.");
    free_groups(&groups);
}
