/* All that the books need to know of a replay, as a stream of numbers. The scribe writes it and the
 * follower reads it, in one process or in two.
 *
 * A note's first number holds its kind and one value; a few more may follow. Times count from the
 * time before. A mark goes by a number, which is one more than the highest so far or that of a
 * released mark. */
#ifndef SONDE_ANALYSIS_WAITS_NOTES_H
#define SONDE_ANALYSIS_WAITS_NOTES_H

#include "analysis/relay.h"
#include "analysis/store.h"
#include "analysis/waits/waits.h"

enum sonde_note {
    SONDE_NOTE_STREAM, /* stream: what follows happens there. At first that is stream 0 */
    SONDE_NOTE_SPAN,   /* stream; its begin and its end, both counted from 0 */
    SONDE_NOTE_ENTER,  /* node; time */
    SONDE_NOTE_LEAVE,  /* enum sonde_leave_flag; time */
    SONDE_NOTE_EVENT,  /* 0; time, duration, the event */
    SONDE_NOTE_FINISH, /* 0; time */

    SONDE_NOTE_MARK,         /* mark: the open call begins a part of a meeting */
    SONDE_NOTE_MARK_RECEIVE, /* mark: the same for a receive, which polls may have waited for */
    SONDE_NOTE_MOVE,         /* mark; stream, and when its MPI_Win_complete began, counted from 0 */
    SONDE_NOTE_RELEASE,      /* mark */
    SONDE_NOTE_SUM,          /* mark: it begins anew to sum up its meeting */
    SONDE_NOTE_ADD,          /* that mark; another of the meeting */
    SONDE_NOTE_NEED,         /* mark; a pattern with enum sonde_need_flag. Comes before its LEAVE */
    SONDE_NOTE_MEET,         /* mark that sums up; the group that is now in step. After the LEAVE */
};

enum {
    SONDE_NOTE_KINDS = 16 /* at most */
};

enum sonde_leave_flag {
    SONDE_LEAVE_ENDS_PART = 1 << 0,
    SONDE_LEAVE_UNFINISHED = 1 << 1,
};

enum sonde_need_flag {
    /* The call need not wait for this. It evidently did if it was still there when that began. */
    SONDE_NEED_IF_SEEN = 1 << 4,
    SONDE_NEED_ALL = 1 << 5, /* the marks that this one sums up */
};

_Static_assert((int)SONDE_PATTERN_COUNT <= (int)SONDE_NEED_IF_SEEN, "flags lie above patterns");

/* The threads of the lane's rank. Other groups are communicators. */
static inline uint64_t sonde_team_group(const struct sonde_lane *lane)
{
    return sonde_pair(1, lane->rank);
}

#endif
