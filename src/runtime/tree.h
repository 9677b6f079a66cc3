/* The process's call tree, which its threads share. Only cold paths come here, with the thread
 * marked busy. Async-signal-safe. Each function returns an id, or 0 if the record is full. */
#ifndef SONDE_RUNTIME_TREE_H
#define SONDE_RUNTIME_TREE_H

#include "base/compiler.h"
#include "record/format.h"
#include "runtime/unwind/unwind.h"

/* Something that an adapter measures by name. Its address is its identity, so it must stay put. */
struct sonde_region {
    const char *name;
    enum sonde_region_kind kind;
    enum sonde_class call_class;
};

SONDE_EXPORT uint32_t sonde_tree_region(const struct sonde_region *region);

/* The node of `region` directly below `parent`. */
SONDE_EXPORT uint32_t sonde_tree_call(uint32_t parent, const struct sonde_region *region);

/* The node of the stack's innermost frame, with the stack hung below `parent`; for an empty stack,
 * `parent`. Once the tree has reached its limit, a new stack keeps only that frame, marked as cut.
 */
uint32_t sonde_tree_stack(uint32_t parent, const struct sonde_stack *stack);

void sonde_tree_forget(void);

#endif
