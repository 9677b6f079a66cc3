#include "analysis/waits/letters.h"

#include "base/alloc.h"

static void put_array(struct sonde_letter *letter, const void *items, size_t count, size_t size)
{
    sonde_letter_put(letter, count);
    for (size_t i = 0; i < count; i++)
        sonde_letter_put_bytes(letter, (const char *)items + i * size, size);
}

static void *take_array(struct sonde_letter *letter, size_t *count, size_t size)
{
    char *items = NULL;
    *count = sonde_letter_take(letter);
    for (size_t i = 0; i < *count; i++) {
        items = sonde_grow(items, i, size);
        sonde_letter_take_bytes(letter, items + i * size, size);
    }
    return items;
}

void sonde_put_query(struct sonde_letter *letter, const struct sonde_wait_query *query)
{
    put_array(letter, query->ranks->ranges, query->ranks->count, sizeof *query->ranks->ranges);
    sonde_letter_put(letter, query->by_rank);
    sonde_letter_put(letter, query->omitted);
}

struct sonde_wait_query sonde_take_query(struct sonde_letter *letter, struct sonde_run *run,
                                         struct sonde_rank_list *ranks)
{
    struct sonde_wait_query query = {.run = run, .ranks = ranks};
    ranks->ranges = take_array(letter, &ranks->count, sizeof *ranks->ranges);
    query.by_rank = sonde_letter_take(letter);
    query.omitted = (unsigned)sonde_letter_take(letter);
    return query;
}

void sonde_put_waits(struct sonde_letter *letter, const struct sonde_waits *waits)
{
    put_array(letter, waits->waits, waits->wait_count, sizeof *waits->waits);
    put_array(letter, waits->causes, waits->cause_count, sizeof *waits->causes);
    put_array(letter, waits->efforts, waits->effort_count, sizeof *waits->efforts);
    sonde_letter_put_bytes(letter, &waits->ideal_span, sizeof waits->ideal_span);
}

void sonde_take_waits(struct sonde_letter *letter, struct sonde_waits *waits)
{
    waits->waits = take_array(letter, &waits->wait_count, sizeof *waits->waits);
    waits->causes = take_array(letter, &waits->cause_count, sizeof *waits->causes);
    waits->efforts = take_array(letter, &waits->effort_count, sizeof *waits->efforts);
    sonde_letter_take_bytes(letter, &waits->ideal_span, sizeof waits->ideal_span);
}
