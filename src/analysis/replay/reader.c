#include "analysis/replay/reader.h"

static void read_trace(struct sonde_reader *reader)
{
    reader->delivery = NULL;
    sonde_merge_open(&reader->merge, reader->survey->range);
    sonde_reader_look(reader);
    while (reader->event && reader->merge.position < reader->position) {
        sonde_merge_advance(&reader->merge);
        sonde_reader_look(reader);
    }
}

void sonde_reader_await(struct sonde_reader *reader)
{
    struct sonde_delivery *delivery = reader->delivery;
    if (sonde_delivery_await(delivery)) {
        reader->event = &delivery->event;
        reader->thread = delivery->thread;
    } else if (delivery->is_complete) {
        reader->event = NULL;
    } else {
        read_trace(reader);
    }
}

void sonde_reader_open(struct sonde_reader *reader, const struct sonde_survey *survey,
                       struct sonde_delivery *delivery)
{
    *reader = (struct sonde_reader){.survey = survey, .delivery = delivery};
    if (delivery)
        sonde_reader_await(reader);
    else
        read_trace(reader);
}

void sonde_reader_close(struct sonde_reader *reader)
{
    sonde_merge_close(&reader->merge);
    sonde_scout_close(&reader->scout);
}

uint64_t sonde_reader_progress(const struct sonde_reader *reader)
{
    return reader->delivery ? reader->delivery->progress : sonde_merge_progress(&reader->merge);
}

bool sonde_reader_is_past(const struct sonde_reader *reader, uint32_t thread)
{
    return reader->delivery ? reader->delivery->past[thread] : !reader->merge.heads[thread].cursor;
}
