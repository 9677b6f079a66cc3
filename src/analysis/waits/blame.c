#include "analysis/waits/blame.h"

#include "base/alloc.h"

#include <stdlib.h>

/* A smaller share of a wait is noise, and would only lengthen the histories. */
static const double LEAST_SHARE = 0.01;

/* Time that the waiting stream, too, spent on an activity. */
struct credit {
    uint64_t visit;
    double time;
};

struct suspect {
    uint32_t place;
    double credit; /* the waiting stream, too, waited this long for it */
    double extra;
};

/* The samples of one call path, over all the cases in which one stream was late. */
struct balance {
    double late, waiting;
};

struct sonde_judge {
    struct sonde_places *places;
    struct credit *credits; /* by activity key */
    struct suspect *suspects;
    size_t suspect_count, suspect_room;
    struct sonde_map balances;
    struct sonde_pool pool;
};

struct sonde_judge *sonde_judge_create(const struct sonde_run *run, struct sonde_places *places)
{
    struct sonde_judge *judge = sonde_calloc(1, sizeof *judge);
    judge->places = places;
    judge->credits = sonde_calloc(run->path_count * SONDE_ACTIVITY_KINDS, sizeof *judge->credits);
    return judge;
}

void sonde_judge_free(struct sonde_judge *judge)
{
    free(judge->credits);
    free(judge->suspects);
    sonde_map_free(&judge->balances);
    sonde_pool_free(&judge->pool);
    free(judge);
}

static struct balance *balance_of(struct sonde_judge *judge, uint32_t stream, uint32_t path)
{
    struct balance *balance = sonde_map_get_pointer(&judge->balances, stream, path);
    if (!balance) {
        balance = sonde_pool_alloc(&judge->pool, 1, sizeof *balance);
        sonde_map_set_pointer(&judge->balances, stream, path, balance);
    }
    return balance;
}

static inline double *credit_of(struct sonde_judge *judge, const struct sonde_place *place)
{
    struct credit *credit = &judge->credits[sonde_activity_key(place->activity)];
    if (credit->visit != judge->places->visits)
        *credit = (struct credit){judge->places->visits, 0};
    return &credit->time;
}

static inline struct suspect *suspect_of(struct sonde_judge *judge, uint32_t id)
{
    struct sonde_place *place = &judge->places->all[id];
    if (place->visit != judge->places->visits) {
        if (judge->suspect_count == judge->suspect_room)
            judge->suspects =
                sonde_grow(judge->suspects, judge->suspect_room++, sizeof *judge->suspects);
        place->visit = judge->places->visits;
        place->slot = (uint32_t)judge->suspect_count++;
        judge->suspects[place->slot] = (struct suspect){.place = id};
    }
    return &judge->suspects[place->slot];
}

static void hear_waiting(struct sonde_judge *judge, const struct sonde_case *wait)
{
    const struct sonde_deed *deeds = wait->waiting->deeds;
    for (size_t i = wait->waiting->count; i-- > 0 && deeds[i].end > wait->since;) {
        const struct sonde_place *place = &judge->places->all[deeds[i].place];
        double amount = sonde_deed_within(&deeds[i], wait->since, wait->until);
        if (deeds[i].waited)
            suspect_of(judge, deeds[i].place)->credit += amount;
        else if (place->stretch)
            balance_of(judge, wait->late_stream, place->activity.path)->waiting += amount;
        else
            *credit_of(judge, place) += amount;
    }
}

/* Returns what the credit does not cover. */
static double draw(double *credit, double amount)
{
    double covered = amount < *credit ? amount : *credit;
    *credit -= covered;
    return amount - covered;
}

static void hear_late(struct sonde_judge *judge, const struct sonde_case *wait)
{
    const struct sonde_deed *deeds = wait->late->deeds;
    for (size_t i = wait->late->count; i-- > 0 && deeds[i].end > wait->since;) {
        struct sonde_place *place = &judge->places->all[deeds[i].place];
        double amount = sonde_deed_within(&deeds[i], wait->since, wait->until);
        if (deeds[i].waited) {
            struct suspect *suspect = suspect_of(judge, deeds[i].place);
            suspect->extra += draw(&suspect->credit, amount);
        } else if (place->stretch) {
            place->amount[SONDE_EXTRA] += amount;
            balance_of(judge, wait->late_stream, place->activity.path)->late += amount;
        } else if ((amount = draw(credit_of(judge, place), amount)) > 0) {
            place->amount[SONDE_EXTRA] += amount;
            suspect_of(judge, deeds[i].place)->extra += amount;
        }
    }
}

static void admit(struct sonde_verdict *verdict, struct sonde_culprit culprit)
{
    size_t at = verdict->count;
    if (verdict->count < SONDE_MOST_CULPRITS)
        verdict->count++;
    for (; at > 0 && verdict->culprits[at - 1].share < culprit.share; at--) {
        if (at < SONDE_MOST_CULPRITS)
            verdict->culprits[at] = verdict->culprits[at - 1];
    }
    if (at < SONDE_MOST_CULPRITS)
        verdict->culprits[at] = culprit;
}

static void make_shares(struct sonde_verdict *verdict)
{
    while (verdict->culprits[verdict->count - 1].share < LEAST_SHARE * verdict->culprits[0].share)
        verdict->count--;
    double sum = 0;
    for (size_t i = 0; i < verdict->count; i++)
        sum += verdict->culprits[i].share;
    for (size_t i = 0; i < verdict->count; i++)
        verdict->culprits[i].share /= sum;
}

struct sonde_verdict sonde_judge_wait(struct sonde_judge *judge, const struct sonde_case *wait)
{
    judge->places->visits++;
    judge->suspect_count = 0;
    hear_waiting(judge, wait);
    hear_late(judge, wait);
    struct sonde_verdict verdict = {0};
    for (size_t i = 0; i < judge->suspect_count; i++) {
        const struct suspect *suspect = &judge->suspects[i];
        if (suspect->extra > 0)
            admit(&verdict, (struct sonde_culprit){suspect->place, suspect->extra});
    }
    if (!verdict.count) {
        struct sonde_activity unknown = {SONDE_DOING_UNKNOWN, 0};
        admit(&verdict,
              (struct sonde_culprit){sonde_place(judge->places, wait->late_stream, unknown), 1});
    }
    make_shares(&verdict);
    return verdict;
}

void sonde_judge_samples(struct sonde_judge *judge)
{
    for (size_t id = 1; id < judge->places->count; id++) {
        struct sonde_place *place = &judge->places->all[id];
        if (!place->stretch || place->amount[SONDE_EXTRA] <= 0)
            continue;
        const struct balance *balance = balance_of(judge, place->stream, place->activity.path);
        place->amount[SONDE_EXTRA] *=
            balance->late > balance->waiting ? 1 - balance->waiting / balance->late : 0;
    }
}
