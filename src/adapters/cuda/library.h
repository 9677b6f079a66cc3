/* The functions of CUPTI that sonde calls. */
#ifndef SONDE_ADAPTERS_CUDA_LIBRARY_H
#define SONDE_ADAPTERS_CUDA_LIBRARY_H

#include "base/diag.h"

#include <cupti.h>

struct sonde_cupti {
    __typeof__(&cuptiGetResultString) result_text;
    __typeof__(&cuptiSubscribe) subscribe;
    __typeof__(&cuptiUnsubscribe) unsubscribe;
    __typeof__(&cuptiEnableDomain) enable_domain;
    __typeof__(&cuptiActivityRegisterCallbacks) register_buffers;
    __typeof__(&cuptiActivityRegisterTimestampCallback) register_clock;
    __typeof__(&cuptiActivityEnable) enable;
    __typeof__(&cuptiActivityFlushAll) flush;
    __typeof__(&cuptiActivityGetNextRecord) next_record;
    __typeof__(&cuptiActivityGetNumDroppedRecords) dropped;
};

extern struct sonde_cupti sonde_cupti;

/* Opens the CUPTI of the major release that sonde was built for, and fills in `sonde_cupti`. */
bool sonde_cupti_open(struct sonde_error *error);

/* Whether `result` is success; if not, `error` says what CUPTI refused to do. */
bool sonde_cupti_check(CUptiResult result, const char *action, struct sonde_error *error);

#endif
