/* A consumer that reports, while the program runs, each call that took SLOW_CALL_MS or longer.
 *
 *     cc -shared -fPIC -I PREFIX/include slow_calls.c -o slow_calls.so
 *     SLOW_CALL_MS=50 sonde run --consumers $PWD/slow_calls.so mpirun -n 2 ./app
 */
#include <sonde/consumer.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static double limit_ms = 100;

static const char *start(void)
{
    const char *text = getenv("SLOW_CALL_MS");
    char *end = NULL;
    if (!text)
        return NULL;
    limit_ms = strtod(text, &end);
    return end == text || *end ? "SLOW_CALL_MS is not a number" : NULL;
}

static void on_event(const struct sonde_consumer_event *event)
{
    double ms = (double)event->duration_ns / 1e6;
    /* Not through a stream, whose lock the program may be holding. */
    if (event->type == SONDE_CONSUMER_LEAVE && ms >= limit_ms)
        dprintf(STDERR_FILENO, "rank %d: %s took %.1f ms\n", event->rank, event->name, ms);
}

const struct sonde_consumer sonde_consumer = {SONDE_CONSUMER_VERSION, start, on_event};
