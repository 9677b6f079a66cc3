/* A consumer is a shared library that receives the events of a measured process as they happen:
 *
 *     cc -shared -fPIC mine.c -o mine.so
 *     sonde run --consumers ./mine.so ./app
 *
 * It defines `sonde_consumer`, and links nothing of sonde's. What it does is not measured.
 *
 * Later versions only add event types, and fields at the ends of structs. Ignore unknown types. */
#ifndef SONDE_CONSUMER_H
#define SONDE_CONSUMER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SONDE_CONSUMER_VERSION 1

enum sonde_consumer_event_type {
    /* A measured call or region. On each thread they nest, and every ENTER has one LEAVE or
     * ABANDON, unless the process finishes first. */
    SONDE_CONSUMER_ENTER = 1,
    SONDE_CONSUMER_LEAVE,
    SONDE_CONSUMER_ABANDON, /* an exception or a jump left it some time ago, or its thread ends */

    SONDE_CONSUMER_PARALLEL_STARTED, /* by MPI_Init or shmem_init: the rank is now certain */
    SONDE_CONSUMER_PARALLEL_ENDING,
    SONDE_CONSUMER_PAUSE, /* no ENTER comes until RESUME */
    SONDE_CONSUMER_RESUME,
    SONDE_CONSUMER_RESET,
    /* The last: the program calls exit or exec, or returns from main. Other threads may still be
     * inside `event`. It comes before the consumer's destructors, unless a thread other than the
     * main one calls exit. */
    SONDE_CONSUMER_FINISH
};

struct sonde_consumer_event {
    uint32_t type;    /* enum sonde_consumer_event_type */
    uint32_t thread;  /* from 1, or 0 for one without calls; an ended thread's may be used again */
    uint64_t time_ns; /* by CLOCK_MONOTONIC */
    int32_t rank;     /* or -1 */

    /* The rest is 0 unless the event is about a call. The texts last as long as the process. */
    uint32_t path;                       /* one number for each call path of the process */
    const char *name;                    /* any bytes but NUL */
    const char *kind;                    /* as in reports: "mpi", "library", "region" and so on */
    uint64_t duration_ns;                /* in a LEAVE */
    uint64_t bytes_sent, bytes_received; /* in a LEAVE */
};

struct sonde_consumer {
    uint32_t version; /* SONDE_CONSUMER_VERSION */

    /* Called first, in each process that is recorded. Returns NULL, or why it cannot take part.
     * May be NULL. */
    const char *(*start)(void);

    /* Called on the thread that the event is about, so by several threads at once. Where a signal
     * handler of the program's makes a measured call, it is called in that handler. It must return,
     * and must not call MPI or OpenSHMEM. */
    void (*event)(const struct sonde_consumer_event *event);
};

extern __attribute__((visibility("default"))) const struct sonde_consumer sonde_consumer;

#ifdef __cplusplus
}
#endif

#endif
