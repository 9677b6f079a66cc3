/* A run as an SQLite database. docs/sqlite.md has the schema. */
#ifndef SONDE_EXPORT_SQLITE_H
#define SONDE_EXPORT_SQLITE_H

#include "export/export.h"

bool sonde_export_sqlite(const struct sonde_export_job *job, struct sonde_error *error);

#endif
