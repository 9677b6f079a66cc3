#include "views/wait_shares.h"

#include "analysis/store.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

void sonde_shares_add(struct sonde_shares *shares, struct sonde_share share)
{
    shares->items = sonde_grow(shares->items, shares->count, sizeof share);
    shares->items[shares->count++] = share;
    shares->total += share.time;
}

static int by_key(const void *left, const void *right)
{
    const struct sonde_share *x = left;
    const struct sonde_share *y = right;
    return x->key != y->key ? SONDE_COMPARE(x->key, y->key) : SONDE_COMPARE(x->rank, y->rank);
}

static int by_time(const void *left, const void *right)
{
    const struct sonde_share *x = left;
    const struct sonde_share *y = right;
    int order = SONDE_COMPARE(y->time, x->time);
    return order ? order : by_key(x, y);
}

static int by_rank_and_time(const void *left, const void *right)
{
    const struct sonde_share *x = left;
    const struct sonde_share *y = right;
    return x->rank != y->rank ? SONDE_COMPARE(x->rank, y->rank) : by_time(x, y);
}

static struct sonde_share sum_of(const struct sonde_share *parts, size_t count)
{
    struct sonde_share sum = {
        .key = parts->key, .rank = parts->rank, .least = INFINITY, .rank_count = (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        sum.time += parts[i].time;
        sum.count += parts[i].count;
        sum.least = fmin(sum.least, parts[i].time);
        sum.rank = parts[i].time > sum.most ? parts[i].rank : sum.rank;
        sum.most = fmax(sum.most, parts[i].time);
    }
    for (size_t i = 0; i < count; i++) {
        if (parts[i].time >= sum.most / 10)
            sonde_rank_list_add(&sum.notables, parts[i].rank, parts[i].rank);
    }
    return sum;
}

void sonde_shares_sum(struct sonde_shares *shares, bool by_rank)
{
    struct sonde_share *items = shares->items;
    if (!shares->count)
        return;
    qsort(items, shares->count, sizeof *items, by_key);
    size_t distinct = 1;
    for (size_t i = 1; i < shares->count; i++) {
        if (by_key(&items[distinct - 1], &items[i]) == 0)
            items[distinct - 1].time += items[i].time;
        else
            items[distinct++] = items[i];
    }
    shares->count = 0;
    for (size_t first = 0, end = 1; first < distinct; first = end++) {
        while (!by_rank && end < distinct && items[end].key == items[first].key)
            end++;
        items[shares->count++] = sum_of(&items[first], end - first);
    }
    qsort(items, shares->count, sizeof *items, by_rank ? by_rank_and_time : by_time);
}

void sonde_shares_free(struct sonde_shares *shares)
{
    for (size_t i = 0; i < shares->count; i++)
        free(shares->items[i].notables.ranges);
    free(shares->items);
}
