# Cross-compiles for AArch64 with Debian's gcc-aarch64-linux-gnu, and runs the tests under qemu-user.
# SONDE_AARCH64_ROOT, in the environment, names a folder of Debian's AArch64 libraries, as
# tools/unpack-arm64 makes one. Only the tests need it.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

set(extra $ENV{SONDE_AARCH64_ROOT})
set(CMAKE_FIND_ROOT_PATH /usr/aarch64-linux-gnu ${extra})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${extra}")
set(ENV{PKG_CONFIG_LIBDIR} ${extra}/usr/lib/aarch64-linux-gnu/pkgconfig)

set(CMAKE_CROSSCOMPILING_EMULATOR ${CMAKE_CURRENT_LIST_DIR}/../tools/run-aarch64 ${extra})
