/* Writes the wire format of Protocol Buffers, as far as Perfetto's traces need it. */
#ifndef SONDE_EXPORT_PERFETTO_PROTOBUF_H
#define SONDE_EXPORT_PERFETTO_PROTOBUF_H

#include <stddef.h>
#include <stdint.h>

/* A zeroed struct is empty. Free `bytes` with free. */
struct sonde_proto {
    unsigned char *bytes;
    size_t size, capacity;
};

void sonde_proto_number(struct sonde_proto *proto, unsigned field, uint64_t value);
void sonde_proto_fixed(struct sonde_proto *proto, unsigned field, uint64_t value);
void sonde_proto_real(struct sonde_proto *proto, unsigned field, double value);

/* What is not valid UTF-8 is replaced. */
void sonde_proto_text(struct sonde_proto *proto, unsigned field, const char *text);

/* A nested message is what is written between these two. The second takes the first's result. */
size_t sonde_proto_open(struct sonde_proto *proto, unsigned field);
void sonde_proto_close(struct sonde_proto *proto, size_t start);

#endif
