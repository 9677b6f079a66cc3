/* The names that a thread has lately asked about. One that comes again needs no lock, and so no
 * signal is held back for it. Async-signal-safe. */
#ifndef SONDE_ADAPTERS_IO_RECENT_H
#define SONDE_ADAPTERS_IO_RECENT_H

#include "adapters/io/files.h"
#include "runtime/thread.h"

/* Stands for the folder that `name` starts from; 0 if that is not to be had cheaply. It may make a
 * system call, so it comes before the guard is set, which a handler's longjmp would leave busy.
 * Keeps errno. */
uint64_t sonde_io_folder_mark(struct sonde_io_name name);

/* The key for the rest, which need the guard busy. 0 for a name that is not to be kept. */
uint64_t sonde_io_name_key(struct sonde_io_name name, uint64_t folder, bool adds);

/* NULL if the name must be looked up. */
struct sonde_io_file *sonde_io_recent_file(const struct sonde_thread *thread, uint64_t key);

/* sonde_io_file_add if `adds`, else sonde_io_file_find; and keeps the answer. */
struct sonde_io_file *sonde_io_look_up(struct sonde_thread *thread, struct sonde_io_name name,
                                       uint64_t key, bool adds);

#endif
