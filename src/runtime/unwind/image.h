/* An ELF file as the loader has mapped it. */
#ifndef SONDE_RUNTIME_UNWIND_IMAGE_H
#define SONDE_RUNTIME_UNWIND_IMAGE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The first segment of the given type, or NULL. */
const Elf64_Phdr *sonde_image_segment(const struct dl_phdr_info *image, uint32_t type);

/* How many bytes lie between `address` and the end of its segment; 0 unless that is a loaded
 * segment of this image with the permission `flag` (PF_R, PF_W or PF_X). */
size_t sonde_image_extent(const struct dl_phdr_info *image, uintptr_t address, uint32_t flag);

/* Returns the size of the build id, or 0 if there is none. */
size_t sonde_image_build_id(const struct dl_phdr_info *image, const uint8_t **id);

bool sonde_image_is_executable(const struct dl_phdr_info *image);

/* Finds the program headers of a module of which only the loader's public entry and the start of a
 * mapping are known. */
bool sonde_image_from_link_map(const struct link_map *map, uintptr_t start,
                               struct dl_phdr_info *image);

#endif
