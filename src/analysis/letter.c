#include "analysis/letter.h"

#include "base/alloc.h"

#include <string.h>

void sonde_letter_put(struct sonde_letter *letter, uint64_t word)
{
    letter->words = sonde_grow(letter->words, letter->count, sizeof word);
    letter->words[letter->count++] = word;
}

void sonde_letter_put_bytes(struct sonde_letter *letter, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done,
               size - done < sizeof word ? size - done : sizeof word);
        sonde_letter_put(letter, word);
    }
}

void sonde_letter_put_text(struct sonde_letter *letter, const char *text)
{
    sonde_letter_put_bytes(letter, text, strlen(text) + 1);
}

uint64_t sonde_letter_take(struct sonde_letter *letter)
{
    return letter->taken < letter->count ? letter->words[letter->taken++] : 0;
}

void sonde_letter_take_bytes(struct sonde_letter *letter, void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = sonde_letter_take(letter);
        memcpy((char *)bytes + done, &word, size - done < sizeof word ? size - done : sizeof word);
    }
}

const char *sonde_letter_take_text(struct sonde_letter *letter)
{
    size_t room = (letter->count - letter->taken) * sizeof(uint64_t);
    const char *text = room ? (const char *)&letter->words[letter->taken] : "";
    size_t length = strnlen(text, room);
    if (length == room)
        return "";
    letter->taken += length / sizeof(uint64_t) + 1;
    return text;
}
