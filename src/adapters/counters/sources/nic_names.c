/* What the names of network counters say. Each driver chooses its own. */
#include "adapters/counters/sources/nic.h"

#include <stdio.h>
#include <string.h>

/* The text after `opening`, a number and one of `closings`; or NULL. */
static const char *after_index(const char *text, const char *opening, const char *closings)
{
    if (strncmp(text, opening, strlen(opening)) != 0)
        return NULL;
    text += strlen(opening);
    size_t digits = strspn(text, "0123456789");
    return digits && text[digits] && strchr(closings, text[digits]) ? text + digits + 1 : NULL;
}

static bool join(char *summed, const char *start, size_t length, const char *middle,
                 const char *rest)
{
    snprintf(summed, SONDE_NIC_NAME_SIZE, "%.*s%s%s", (int)length, start, middle,
             rest + strspn(rest, ": "));
    return true;
}

/* Other numbers, as in "rx_prio3_pause" and "rx_64_bytes_phy", tell different things apart. */
bool sonde_nic_queue_name(const char *name, char summed[SONDE_NIC_NAME_SIZE])
{
    static const char *const short_forms[] = {"rx", "tx", "ch", "rx-", "tx-", "rxq", "txq"};
    const char *rest = NULL;
    for (size_t i = 0; i < SONDE_COUNT_OF(short_forms); i++) {
        if ((rest = after_index(name, short_forms[i], "_.:")))
            return join(summed, name, 2, "_queue_", rest);
    }
    if ((rest = after_index(name, "[", "]")))
        return join(summed, name, 0, "queue_", rest);
    const char *word = strstr(name, "queue");
    if (word &&
        ((rest = after_index(word, "queue_", "_.")) || (rest = after_index(word, "queue-", "_."))))
        return join(summed, name, (size_t)(word - name), "queue_", rest);
    const char *bracket = strchr(name, '[');
    if (bracket && (rest = after_index(bracket, "[", "]")) && !*rest)
        return join(summed, name, (size_t)(bracket - name), "_queues", "");
    return false;
}

static bool tells_of_trouble(const char *name)
{
    static const char *const signs[] = {"error",     "_err",    "drop",        "discard",
                                        "pause",     "crc",     "missed",      "overrun",
                                        "collision", "timeout", "link_downed", "out_of_"};
    for (size_t i = 0; i < SONDE_COUNT_OF(signs); i++) {
        if (strcasestr(name, signs[i]))
            return true;
    }
    return false;
}

/* "rx_64_bytes_phy" counts the packets of one size. */
static bool counts_bytes(const char *name)
{
    const char *word = strstr(name, "bytes");
    word = word ? word : strstr(name, "octets");
    return word &&
           !(word - name >= 3 && strchr("0123456789", word[-2]) && strchr("0123456789", word[-3]));
}

struct sonde_counter_info sonde_nic_counter(const struct sonde_nic *nic, const char *name)
{
    return (struct sonde_counter_info){.source = "nic",
                                       .name = name,
                                       .unit = counts_bytes(name) ? "B" : NULL,
                                       .device = nic->name,
                                       .scope = SONDE_SCOPE_HOST,
                                       .flags = tells_of_trouble(name) ? SONDE_COUNTER_TROUBLE : 0};
}
