/* The renderers, each of which prints any table. Whatever bytes a cell holds, they stay text. */
#ifndef SONDE_VIEWS_RENDER_H
#define SONDE_VIEWS_RENDER_H

#include "analysis/demangle.h"
#include "base/printable.h"
#include "views/page.h"
#include "views/table.h"
#include "views/words.h"

void sonde_render_text(const struct sonde_table *table, const struct sonde_page *page);
void sonde_render_json(const struct sonde_table *table, const struct sonde_page *page);
void sonde_render_csv(const struct sonde_table *table, const struct sonde_page *page);

#endif
