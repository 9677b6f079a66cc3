/* mpiP's options, as its variable MPIP gives them. Never calls malloc. */
#ifndef SONDE_BASE_MPIP_OPTIONS_H
#define SONDE_BASE_MPIP_OPTIONS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    SONDE_MPIP_MAX_DEPTH = 8
};

struct sonde_mpip_options {
    bool concise;              /* -c */
    bool both_styles;          /* -v */
    bool hide_details;         /* -d */
    bool fixed_point;          /* -e */
    bool collective_report;    /* -l; -r undoes it */
    bool full_paths;           /* -n */
    bool start_paused;         /* -o */
    bool p2p_histogram;        /* -p */
    bool collective_histogram; /* -y */
    bool no_final_report;      /* -z */
    unsigned depth;            /* -k: the frames that identify a call site */
    bool has_size_threshold;   /* -m */
    uint64_t size_threshold;
    double time_threshold;     /* -t, in percent */
    char directory[PATH_MAX];  /* -f */
    char executable[PATH_MAX]; /* -x; empty if not given */
};

/* Sets `options` to the defaults, then applies `text`, which may be NULL. `complain`, unless NULL,
 * gets one message for each option that is unknown or has a bad value; the others still apply.
 * Returns whether all were good. */
bool sonde_mpip_options_parse(const char *text, struct sonde_mpip_options *options,
                              void (*complain)(void *context, const char *message), void *context);

#endif
