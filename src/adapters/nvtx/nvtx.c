/* NVTX's ranges. Each binary that uses NVTX has a table of functions, which a tool fills in. */
#include "adapters/device/device.h"
#include "adapters/inject/ranges.h"
#include "runtime/call.h"
#include "runtime/stretch.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_PUSHED = 256,
    NAME_SIZE = SONDE_MAX_STRETCH_NAME
};

SONDE_EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table);

/* The handle of a domain or a registered string is the region of that name, which keeps the text.
 */
static const struct sonde_region *handle_of(const char *text)
{
    return sonde_stretch_named(text, SONDE_KIND_USER);
}

/* Each domain has its own nest of ranges. */
static _Thread_local struct {
    size_t count;
    size_t beyond; /* pushed when there was no room */
    struct {
        const void *domain;
        const struct sonde_region *region;
    } ranges[MAX_PUSHED];
} pushed;

static _Atomic uint64_t last_id;

/* To UTF-8, whatever the program's locale. */
static const char *narrow(const wchar_t *wide, char text[NAME_SIZE])
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t length = 0;
    for (; wide && *wide && length + sizeof leads < NAME_SIZE; wide++) {
        uint32_t code = (uint32_t)*wide <= 0x10ffff ? (uint32_t)*wide : 0xfffd;
        unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        text[length++] = (char)(leads[more] | code >> 6 * more);
        while (more--)
            text[length++] = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    text[length] = '\0';
    return text;
}

static const struct sonde_region *wide_handle_of(const wchar_t *wide)
{
    char text[NAME_SIZE];
    return handle_of(narrow(wide, text));
}

static const struct sonde_region *message_of(const nvtxEventAttributes_t *event)
{
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return handle_of(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return wide_handle_of(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return (const void *)event->message.registered;
    default:
        return handle_of(NULL);
    }
}

/* NULL for NCCL's own ranges, which repeat the calls that sonde measures. */
static const struct sonde_region *region_of(const struct sonde_region *domain,
                                            const nvtxEventAttributes_t *event)
{
    if (domain && strcmp(domain->name, "NCCL") == 0)
        return NULL;
    const struct sonde_region *message = message_of(event);
    if (!domain || !message)
        return message;
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s:%s", domain->name, message->name);
    return handle_of(name);
}

/* The program gets the result that it would get without a tool. */
static int push(const void *domain, const struct sonde_region *region, struct sonde_frame from)
{
    if (pushed.count == MAX_PUSHED) {
        pushed.beyond++;
        return NVTX_NO_PUSH_POP_TRACKING;
    }
    pushed.ranges[pushed.count].domain = domain;
    pushed.ranges[pushed.count++].region = region;
    sonde_stretch_begin(region, from);
    return NVTX_NO_PUSH_POP_TRACKING;
}

static int pop_in_domain(const void *domain)
{
    if (pushed.beyond) {
        pushed.beyond--;
        return NVTX_NO_PUSH_POP_TRACKING;
    }
    for (size_t i = pushed.count; i-- > 0;) {
        if (pushed.ranges[i].domain != domain)
            continue;
        sonde_stretch_end(pushed.ranges[i].region);
        pushed.count--;
        memmove(&pushed.ranges[i], &pushed.ranges[i + 1],
                (pushed.count - i) * sizeof *pushed.ranges);
        break;
    }
    return NVTX_NO_PUSH_POP_TRACKING;
}

static int pop(void)
{
    return pop_in_domain(NULL);
}

static int push_text(const char *text)
{
    return push(NULL, handle_of(text), SONDE_CALLER());
}

static int push_wide(const wchar_t *text)
{
    return push(NULL, wide_handle_of(text), SONDE_CALLER());
}

static int push_event(const nvtxEventAttributes_t *event)
{
    return push(NULL, message_of(event), SONDE_CALLER());
}

static int push_in_domain(const void *domain, const nvtxEventAttributes_t *event)
{
    return push(domain, region_of(domain, event), SONDE_CALLER());
}

static nvtxRangeId_t start(const struct sonde_region *region)
{
    uint64_t id = ++last_id;
    sonde_range_start(&last_id, id, region, SONDE_CALLER());
    return id;
}

static nvtxRangeId_t start_text(const char *text)
{
    return start(handle_of(text));
}

static nvtxRangeId_t start_wide(const wchar_t *text)
{
    return start(wide_handle_of(text));
}

static nvtxRangeId_t start_event(const nvtxEventAttributes_t *event)
{
    return start(message_of(event));
}

static nvtxRangeId_t start_in_domain(const void *domain, const nvtxEventAttributes_t *event)
{
    return start(region_of(domain, event));
}

static void end(nvtxRangeId_t id)
{
    sonde_range_end(&last_id, id);
}

static void end_in_domain(const void *domain, nvtxRangeId_t id)
{
    (void)domain;
    end(id);
}

static const void *register_text(const void *domain, const char *text)
{
    (void)domain;
    return handle_of(text);
}

static const void *register_wide(const void *domain, const wchar_t *text)
{
    (void)domain;
    return wide_handle_of(text);
}

static const struct handler {
    NvtxCallbackModule module;
    unsigned id;
    void *function;
} handlers[] = {
    {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePushA, (void *)push_text},
    {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePushW, (void *)push_wide},
    {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePushEx, (void *)push_event},
    {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePop, (void *)pop},
    {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangeStartA, (void *)start_text},
    {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangeStartW, (void *)start_wide},
    {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangeStartEx, (void *)start_event},
    {NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangeEnd, (void *)end},
    {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainCreateA, (void *)handle_of},
    {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainCreateW, (void *)wide_handle_of},
    {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRegisterStringA, (void *)register_text},
    {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRegisterStringW, (void *)register_wide},
    {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangePushEx, (void *)push_in_domain},
    {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangePop, (void *)pop_in_domain},
    {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangeStartEx, (void *)start_in_domain},
    {NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangeEnd, (void *)end_in_domain},
};

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table)
{
    sonde_device_keep_process();
    const NvtxExportTableCallbacks *callbacks = export_table(NVTX_ETID_CALLBACKS);
    for (size_t i = 0; callbacks && i < SONDE_COUNT_OF(handlers); i++) {
        const struct handler *handler = &handlers[i];
        NvtxFunctionTable table = NULL;
        unsigned size = 0;
        if (callbacks->GetModuleFunctionTable(handler->module, &table, &size) &&
            handler->id < size && table[handler->id])
            *table[handler->id] = (NvtxFunctionPointer)handler->function;
    }
    return callbacks != NULL;
}
