/* How sonde gets between a program and the libraries of accelerators' programming models.
 *
 * Most of them ask the environment for the path of a tool. sonde wraps getenv and answers with one
 * of its parts. So a part is loaded only if its model is used, the environment stays as it was for
 * the program and its children, and a tool that the program names while it runs comes first too. */
#ifndef SONDE_ADAPTERS_INJECT_INJECT_H
#define SONDE_ADAPTERS_INJECT_INJECT_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether accelerators are to be measured. Launchers are left alone, though they list devices. */
bool sonde_inject_is_allowed(void);

/* The same, in a process that is from now on recorded. */
SONDE_EXPORT bool sonde_inject_is_wanted(void);

/* sonde_load_part, which on failure leaves a note that `model` was not measured. */
void *sonde_inject_load(const char *part, const char *symbol, const char *model);

/* Adds sonde to the tools of GCC's OpenACC runtime, which holds the code at `caller`. */
void sonde_inject_into_libgomp(uintptr_t caller);

/* Set by CUDA's and HIP's adapters. The models that are built on those then leave the work on
 * devices to them, so that none is counted twice. */
extern SONDE_EXPORT atomic_bool sonde_inject_driver_reports_work;

/* The CUDA driver has asked for a tool, so sonde need not explain its absence. */
SONDE_EXPORT void sonde_inject_saw_cuda(void);

/* For a thread that only delivers records, before it has state. Like an MPI library's own, it is
 * then no thread of the program's, and its idle time is in no report. */
SONDE_EXPORT void sonde_inject_announce_courier(void);

/* Has `flush` called, with the guard busy, when the process may be about to end. */
SONDE_EXPORT void sonde_inject_flush_with(void (*flush)(void));

#endif
