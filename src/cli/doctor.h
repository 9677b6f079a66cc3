/* The parts of `sonde doctor`. */
#ifndef SONDE_CLI_DOCTOR_H
#define SONDE_CLI_DOCTOR_H

#include <stdbool.h>

void sonde_doctor_line(const char *name, bool usable, const char *finding);

void sonde_doctor_features(void);
void sonde_doctor_annotations(void);
void sonde_doctor_companions(void);
void sonde_doctor_accelerators(void);
void sonde_doctor_storage(void);

/* A line for each source of counters. */
void sonde_doctor_sources(void);

/* All counters, with the cause for those that cannot be measured here. */
void sonde_doctor_counters(void);

#endif
