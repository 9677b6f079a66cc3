/* A profile in the format of Cube 4, as Score-P writes it; see docs/exports.md. */
#ifndef SONDE_EXPORT_CUBEX_H
#define SONDE_EXPORT_CUBEX_H

#include "export/export.h"

bool sonde_export_cubex(const struct sonde_export_job *job, struct sonde_error *error);

#endif
