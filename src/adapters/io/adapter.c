#include "runtime/adapter.h"

#include "adapters/io/calls.h"
#include "adapters/io/mpi_io.h"
#include "base/options.h"
#include "runtime/store.h"

static void start(void)
{
    sonde_io_find_reals();
    sonde_io.flags = SONDE_IO_OUTSIDE;
    if (sonde_io_files_start() && sonde_io_handles_start())
        sonde_store_property(SONDE_IO_PROPERTY, "measured");
    else
        sonde_store_note("I/O was not measured, for want of memory.");
}

static void moment(enum sonde_moment moment)
{
    if (moment == SONDE_MOMENT_PARALLEL_STARTED)
        sonde_io.flags = 0;
    else if (moment == SONDE_MOMENT_PARALLEL_ENDING)
        sonde_io.flags = SONDE_IO_OUTSIDE;
}

/* The table of descriptors stays mapped, for a call that is in progress. */
static void forget(void)
{
    sonde_io.descriptors = 0;
    sonde_io_files_forget();
    sonde_io_mpi_forget();
}

const struct sonde_adapter sonde_io_adapter = {
    .feature = SONDE_FEATURE_IO, .start = start, .moment = moment, .forget = forget};
