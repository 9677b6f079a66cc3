/* Writes a live record: a shared file mapping that outlives its process however that ends.
 *
 * The writer keeps no descriptor open, reserves disk blocks before it maps them, and holds a lock
 * on the file, through the mapping, for as long as the process lives. It has no lock against other
 * threads. Once created it is async-signal-safe, never calls malloc and keeps errno. */
#ifndef SONDE_RECORD_WRITER_H
#define SONDE_RECORD_WRITER_H

#include "base/diag.h"
#include "record/format.h"

#include <stddef.h>

struct sonde_writer;

/* Makes a record in the run directory `run`, an absolute path. The file becomes visible to readers
 * with `header` in place; the writer sets its magic, version and sizes. The record never grows
 * beyond `limit` bytes. Returns NULL on failure. */
struct sonde_writer *sonde_writer_create(const char *run, const char *host,
                                         const struct sonde_rec_header *header, size_t limit,
                                         struct sonde_error *error);

/* The same in a spool, where the record never takes the last of the host's memory. */
struct sonde_writer *sonde_writer_create_spooled(const char *spool, const char *host,
                                                 const struct sonde_rec_header *header,
                                                 size_t limit, struct sonde_error *error);

/* The mapped header. */
struct sonde_rec_header *sonde_writer_header(struct sonde_writer *writer);

/* Returns a zeroed entry of at least `size` bytes whose type and length are set, or NULL when the
 * limit is reached or the disk is full. Its address never changes. With `own_line` it starts on a
 * new cache line. Readers see it only after sonde_writer_publish, which must come before the next
 * sonde_writer_add. */
void *sonde_writer_add(struct sonde_writer *writer, enum sonde_rec_type type, size_t size,
                       bool own_line);

void sonde_writer_publish(struct sonde_writer *writer);

/* Removes the record's file. The mapping stays usable. */
void sonde_writer_discard(struct sonde_writer *writer);

/* Puts zeroed, private memory in place of the entries, which gives up this process's hold on the
 * file and its lock. Old pointers stay valid, but nothing can be added. For the child of a fork. */
void sonde_writer_abandon(struct sonde_writer *writer);

#endif
