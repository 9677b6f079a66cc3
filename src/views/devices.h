/* The views kernels and devices, and the summary's section on accelerators. */
#ifndef SONDE_VIEWS_DEVICES_H
#define SONDE_VIEWS_DEVICES_H

#include "views/summary.h"

sonde_view_builder sonde_build_kernels, sonde_build_devices;
sonde_section_printer sonde_print_devices;
sonde_section_fields sonde_add_device_fields;

#endif
