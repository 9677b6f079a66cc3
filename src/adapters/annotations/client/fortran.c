/* libsonde_annotate.a: what Fortran programs call, through the module (sonde_f_) or through
 * Score-P's macros (sonde_s_ as well). It is linked into the program, and not into sonde.
 *
 * The lengths of texts follow all other arguments. Their low halves are read, which serves
 * compilers that pass 32 bits and those that pass 64. */
#include "scorep/SCOREP_User_Types.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* they are in sonde.f90 */

typedef int64_t handle;

static size_t trimmed(const char *text, unsigned length)
{
    while (length && text[length - 1] == ' ')
        length--;
    return length;
}

/* Score-P's handles start as -1. */
static void *held(const handle *kept)
{
    handle value = __atomic_load_n(kept, __ATOMIC_ACQUIRE);
    return value == -1 ? NULL : (void *)(intptr_t)value;
}

static void keep(handle *kept, const void *pointer)
{
    __atomic_store_n(kept, (intptr_t)pointer, __ATOMIC_RELEASE);
}

static sonde_region_t find(const char *name, unsigned length, unsigned flags)
{
    const struct sonde_abi *abi = sonde_abi_get();
    return abi ? abi->find(name, trimmed(name, length), flags, NULL) : NULL;
}

void sonde_f_begin_(const char *name, unsigned length)
{
    sonde_enter(find(name, length, 0));
}

void sonde_f_end_(const char *name, unsigned length)
{
    sonde_leave(find(name, length, 0));
}

void sonde_f_region_(handle *region, const char *name, const unsigned *flags, unsigned length)
{
    const struct sonde_abi *abi = sonde_abi_get();
    keep(region, abi ? abi->define(name, trimmed(name, length), *flags, NULL) : NULL);
}

void sonde_f_enter_(const handle *region)
{
    sonde_enter(held(region));
}

void sonde_f_leave_(const handle *region)
{
    sonde_leave(held(region));
}

void sonde_f_text_(const char *name, const char *value, unsigned length, unsigned value_length)
{
    const struct sonde_abi *abi = sonde_abi_get();
    if (abi)
        abi->text_parameter(name, trimmed(name, length), value, trimmed(value, value_length));
}

void sonde_f_long_(const char *name, const int64_t *value, unsigned length)
{
    if (sonde_abi_get())
        sonde_abi_get()->signed_parameter(name, trimmed(name, length), *value);
}

void sonde_f_int_(const char *name, const int *value, unsigned length)
{
    sonde_f_long_(name, &(int64_t){*value}, length);
}

void sonde_f_metric_(handle *metric, const char *name, const char *unit, const unsigned *kind,
                     unsigned length, unsigned unit_length)
{
    const struct sonde_abi *abi = sonde_abi_get();
    keep(metric,
         abi ? abi->metric(name, trimmed(name, length), unit, trimmed(unit, unit_length), *kind)
             : NULL);
}

void sonde_f_value_(const handle *metric, const double *value)
{
    sonde_value(held(metric), *value);
}

void sonde_f_pause_(void)
{
    sonde_pause();
}

void sonde_f_resume_(void)
{
    sonde_resume();
}

int64_t sonde_f_is_recording_(void)
{
    return sonde_is_recording();
}

void sonde_f_metadata_(const char *name, const char *value, unsigned length, unsigned value_length)
{
    const struct sonde_abi *abi = sonde_abi_get();
    if (abi)
        abi->metadata(name, trimmed(name, length), value, trimmed(value, value_length));
}

void sonde_f_topology_(handle *topology, const char *name, const int *axis_count, unsigned length)
{
    const struct sonde_abi *abi = sonde_abi_get();
    keep(topology, abi ? abi->topology(name, trimmed(name, length), *axis_count) : NULL);
}

void sonde_f_axis_(const handle *topology, const char *name, const int *size, const int *periodic,
                   unsigned length)
{
    if (held(topology))
        sonde_abi_get()->axis(held(topology), name, trimmed(name, length), *size, *periodic);
}

void sonde_f_position_(const handle *topology, const int *count, const int *coordinates)
{
    sonde_position(held(topology), *count, coordinates);
}

void sonde_s_init_(handle *region, const char *name, const unsigned *type, unsigned length)
{
    if (!held(region) && sonde_abi_get())
        sonde_f_region_(region, name, &(unsigned){SONDE_FLAGS_OF_TYPE(*type)}, length);
}

void sonde_s_enter_(handle *region, const char *name, const unsigned *type, unsigned length)
{
    sonde_s_init_(region, name, type, length);
    sonde_enter(held(region));
}

void sonde_s_begin_(const char *name, const unsigned *type, unsigned length)
{
    sonde_enter(find(name, length, SONDE_FLAGS_OF_TYPE(*type)));
}

void sonde_s_rewind_(const handle *region, const int *rewinds)
{
    sonde_leave(held(region));
    if (held(region) && *rewinds)
        sonde_abi_get()->rewind();
}

void sonde_s_int_(const handle *unused, const char *name, const int64_t *value, unsigned length)
{
    (void)unused;
    sonde_f_long_(name, value, length);
}

void sonde_s_uint_(const handle *unused, const char *name, const uint64_t *value, unsigned length)
{
    (void)unused;
    if (sonde_abi_get())
        sonde_abi_get()->unsigned_parameter(name, trimmed(name, length), *value);
}

void sonde_s_text_(const handle *unused, const char *name, const char *value, unsigned length,
                   unsigned value_length)
{
    (void)unused;
    sonde_f_text_(name, value, length, value_length);
}

void sonde_s_metric_(handle *metric, const char *name, const char *unit, unsigned length,
                     unsigned unit_length)
{
    if (!held(metric) && sonde_abi_get())
        sonde_f_metric_(metric, name, unit, &(unsigned){SONDE_SUM}, length, unit_length);
}

/* Score-P's `periodic` is an integer, so one file may not pass it to the module's routine. */
void sonde_s_axis_(const handle *topology, const char *name, const int *size, const int *periodic,
                   unsigned length)
{
    sonde_f_axis_(topology, name, size, periodic, length);
}

void sonde_s_is_on_(int *is_on)
{
    *is_on = sonde_is_recording();
}
