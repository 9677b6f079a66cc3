/* A consumer that writes every event as a line of journal.PID. VERSION is the one that it claims.
 */
#include <fcntl.h>
#include <sonde/consumer.h>
#include <stdio.h>
#include <unistd.h>

#ifndef VERSION
#define VERSION SONDE_CONSUMER_VERSION
#endif

static int journal;

static const char *start(void)
{
    char name[32];
    snprintf(name, sizeof name, "journal.%d", getpid());
    journal = open(name, O_WRONLY | O_CREAT | O_APPEND, 0600);
    return NULL;
}

static void on_event(const struct sonde_consumer_event *event)
{
    static const char *const types[] = {"",       "enter", "leave",  "abandon", "started",
                                        "ending", "pause", "resume", "reset",   "finish"};
    dprintf(journal, "%s,%d,%s,%s,%lu,%lu,%u\n", types[event->type], event->rank,
            event->kind ? event->kind : "", event->name ? event->name : "", event->bytes_sent,
            event->bytes_received, event->thread);
}

/* Whatever comes after this is missing from the journal. */
__attribute__((destructor)) static void close_journal(void)
{
    journal = -1;
}

const struct sonde_consumer sonde_consumer = {VERSION, start, on_event};
