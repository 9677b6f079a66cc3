# sonde_layer(NAME [LIBRARY...]) makes the static library sonde_NAME from every C file in and below
# the current folder, so that a new source file needs no edit to the build.
function(sonde_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(sonde_${name} STATIC ${sources})
  target_link_libraries(sonde_${name} PUBLIC ${ARGN})
endfunction()

# sonde_table(FILE HEADER TYPE ARRAY SYMBOL...) writes the C file that defines ARRAY: a pointer to
# each SYMBOL, a constant `struct TYPE` of another file, and then NULL.
function(sonde_table file header type array)
  list(JOIN ARGN ", " names)
  list(JOIN ARGN ", &" addresses)
  file(CONFIGURE OUTPUT ${file} CONTENT [[
#include "@header@"
extern const struct @type@ @names@;
const struct @type@ *const @array@[] = {&@addresses@, 0};
]] @ONLY)
endfunction()

# A sanitizer's runtime cannot be preloaded into an unmodified program, so a sanitized build is good
# for its command and its unit tests only. SONDE_LIBRARY points that command at a plain libsonde.so.
if(SONDE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
