/* Compiler hints, under names that say why they are used. */
#ifndef SONDE_BASE_COMPILER_H
#define SONDE_BASE_COMPILER_H

/* Told only "nine times in ten", a compiler gives up registers of the usual case to the rare ones.
 */
#if __GNUC__ >= 9 || __clang_major__ >= 11
#define SONDE_LIKELY(condition) __builtin_expect_with_probability(!!(condition), 1, 0.995)
#define SONDE_UNLIKELY(condition) __builtin_expect_with_probability(!!(condition), 0, 0.995)
#else
#define SONDE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SONDE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#endif

/* Part of the hot path: inlined whatever the optimiser's size estimate says. A file with hundreds
 * of wrappers may define it as `static inline`, and flatten the few that matter. */
#ifndef SONDE_HOT
#define SONDE_HOT static inline __attribute__((always_inline))
#endif

/* Visible outside its shared library. Everything else is hidden. */
#define SONDE_EXPORT __attribute__((visibility("default")))

#define SONDE_PRINTF(format_index, first_index)                                                    \
    __attribute__((format(printf, format_index, first_index)))

#define SONDE_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
