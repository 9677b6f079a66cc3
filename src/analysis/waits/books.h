/* Books each moment of each stream, as an activity or as a wait, into the stream's history, its
 * trail and its clock on an ideal network. Times are those of the replay. */
#ifndef SONDE_ANALYSIS_WAITS_BOOKS_H
#define SONDE_ANALYSIS_WAITS_BOOKS_H

#include "analysis/waits/blame.h"
#include "analysis/waits/trails.h"

enum {
    SONDE_MOST_PIECES = 12,
    SONDE_PARTNERS = 64,
    SONDE_GROUPS = 4
};

enum sonde_piece_flag {
    SONDE_PIECE_MAY_WAIT = 1 << 0,
    SONDE_PIECE_OF_MPI = 1 << 1, /* takes no time on an ideal network */
    SONDE_PIECE_SAMPLES = 1 << 2,
};

/* Time that has passed, of which it is not yet known whether it was waiting. */
struct sonde_piece {
    struct sonde_deed deed;
    unsigned flags; /* enum sonde_piece_flag */
};

/* When a stream was last in step with another, or with a group. */
struct sonde_encounter {
    uint64_t with;
    int64_t time;
};

/* The books of one stream. */
struct sonde_ledger {
    uint32_t stream, rank, thread;
    bool selected;
    int64_t begin, end; /* of the span; time outside is not booked */
    int64_t now;        /* all before is booked, or among the pieces */
    double ideal;       /* when the last booked moment would have come on an ideal network */
    int64_t paused;     /* time that `ideal` includes, but that was not booked */
    struct sonde_history history;
    struct sonde_piece pieces[SONDE_MOST_PIECES]; /* by their ends */
    size_t piece_count;
    struct sonde_encounter partners[SONDE_PARTNERS], groups[SONDE_GROUPS];
};

/* The state of a stream at a moment that others may wait for. */
struct sonde_mark {
    uint32_t stream;
    uint32_t trail;
    int64_t time;
    double ideal;
    /* The mark of a meeting's latest part sums up those of all that had begun. */
    const struct sonde_mark *last_of_all;
    double ideal_of_all;
    struct sonde_mark *next_free;
};

/* What a call could not return without. */
struct sonde_dependency {
    enum sonde_pattern pattern;
    int64_t ready;                 /* when the last of it began; 0 if there is nothing */
    const struct sonde_mark *mark; /* of that; NULL if it is not known who was late */
    double ideal;                  /* the latest of it all on an ideal network */
};

/* Makes `mark` the dependency if it is later than the one so far. */
static inline void sonde_depend(struct sonde_dependency *dependency, enum sonde_pattern pattern,
                                const struct sonde_mark *mark)
{
    /* An exchange posts its receive and sends at the same moment. It is the data that counts. */
    if (mark->time > dependency->ready ||
        (mark->time == dependency->ready && pattern == SONDE_LATE_SENDER)) {
        dependency->pattern = pattern;
        dependency->ready = mark->time;
        dependency->mark = mark;
    }
    if (mark->ideal > dependency->ideal)
        dependency->ideal = mark->ideal;
}

/* The part of a site's waiting that is charged to one place. */
struct sonde_charge {
    struct sonde_wait_site site;
    uint32_t place;
    double time;
};

struct sonde_books {
    const struct sonde_wait_query *query;
    bool finds_causes, keeps_trails;
    struct sonde_waits *waits;
    struct sonde_ledger *ledgers; /* by stream */
    uint32_t *trail_ends;         /* likewise */
    size_t ledger_count;
    struct sonde_places places;
    struct sonde_trails trails;
    struct sonde_judge *judge;
    struct sonde_charge *charges;
    size_t charge_count;
    struct sonde_map charge_keys;
    struct sonde_mark *free_marks;
    struct sonde_pool pool;
};

/* The caller sets each ledger's span and ideal clock. `books` must not move. */
void sonde_books_open(struct sonde_books *books, const struct sonde_wait_query *query,
                      struct sonde_waits *waits, const struct sonde_trace_files *trace);
void sonde_books_close(struct sonde_books *books);

/* Adds the part of a piece that lies within the span. It is booked at once unless it may be
 * waiting, or follows a piece that may. */
void sonde_ledger_add(struct sonde_books *books, struct sonde_ledger *ledger,
                      struct sonde_piece piece);

/* Books the pieces. Those that may be waiting are, up to the moment when `dependency` was ready. */
void sonde_ledger_settle(struct sonde_books *books, struct sonde_ledger *ledger,
                         const struct sonde_dependency *dependency);

/* Books the pieces, none as waiting. */
void sonde_ledger_flush(struct sonde_books *books, struct sonde_ledger *ledger);

/* The stream goes on from the mark, as a new thread does from its creation. */
void sonde_ledger_follow(struct sonde_books *books, struct sonde_ledger *ledger,
                         const struct sonde_mark *mark);

/* All members of `group`, which is not 0, were in step at `time`. */
void sonde_ledger_meet(struct sonde_ledger *ledger, uint64_t group, int64_t time);

struct sonde_mark *sonde_mark_take(struct sonde_books *books, const struct sonde_ledger *ledger);

/* Accepts NULL. */
void sonde_mark_release(struct sonde_books *books, struct sonde_mark *mark);

#endif
