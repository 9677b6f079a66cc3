/* What the device model has to say about the process as a whole. */
#include "runtime/adapter.h"

#include "adapters/device/model.h"
#include "record/format_user.h"
#include "runtime/store.h"
#include "runtime/visit.h"

static struct drops {
    struct sonde_lock lock;
    struct sonde_rec_device_drops *by_model[SONDE_MODEL_COUNT];
} drops;

void sonde_device_drop(enum sonde_device_model model, uint64_t records)
{
    if (!records)
        return;
    struct sonde_visit visit = sonde_visit_lock(&drops.lock);
    struct sonde_rec_device_drops *entry = drops.by_model[model];
    if (!entry && (entry = sonde_store_begin((enum sonde_rec_type)SONDE_REC_DEVICE_DROPS,
                                             sizeof *entry, NULL))) {
        entry->model = model;
        sonde_store_commit();
        drops.by_model[model] = entry;
    }
    if (entry)
        entry->records += records;
    sonde_visit_unlock(&drops.lock, visit);
}

void sonde_device_keep_process(void)
{
    if (!(sonde_store_header()->flags & SONDE_PROCESS_WORTH_KEEPING))
        sonde_store_flag(SONDE_PROCESS_WORTH_KEEPING);
}

static void forget(void)
{
    drops = (struct drops){0};
    sonde_device_forget_places();
    sonde_device_forget_spaces();
    sonde_device_forget_launches();
    sonde_device_forget_names();
}

const struct sonde_adapter sonde_device_adapter = {.forget = forget};
