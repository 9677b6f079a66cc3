pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
find_library(SONDE_LIBIBERTY NAMES libiberty.a REQUIRED)
find_package(ZLIB REQUIRED)
sonde_layer(analysis sonde_record sonde_base PkgConfig::ELFUTILS ${SONDE_LIBIBERTY}
            ${ZLIB_LIBRARIES} m)
