/* The libraries that --consumers names. The guard is busy. */
#ifndef SONDE_ADAPTERS_CONSUMERS_PLUGINS_H
#define SONDE_ADAPTERS_CONSUMERS_PLUGINS_H

#include <sonde/consumer.h>
#include <stdbool.h>

/* Loads and starts each, or leaves a warning. Returns whether any takes part. */
bool sonde_consumers_load(const char *list);

void sonde_consumers_send(const struct sonde_consumer_event *event);

#endif
