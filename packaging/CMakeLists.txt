install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/sonde RENAME copyright)
if(NOT SONDE_COMMAND)
  return()
endif()

install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/sonde)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/sonde)
install(FILES modulefile DESTINATION share/sonde/modulefiles/sonde RENAME ${PROJECT_VERSION})

if(CMAKE_CROSSCOMPILING)
  message(STATUS "No manual pages or completion: they come from a command that cannot run here")
else()
  set(make_manual ${PROJECT_SOURCE_DIR}/tools/make_manual.py)
  set(share ${CMAKE_CURRENT_BINARY_DIR}/share)
  set(completion ${share}/bash-completion/completions/sonde)
  add_custom_command(
    OUTPUT ${completion}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${share}
    COMMAND Python3::Interpreter ${make_manual} $<TARGET_FILE:sonde> ${share}
    DEPENDS sonde ${make_manual} completion.bash
    COMMENT "Generating manual pages and completion" VERBATIM)
  add_custom_target(sonde_manual ALL DEPENDS ${completion})
  install(DIRECTORY ${share}/ DESTINATION share)
endif()

# `make deb`. dpkg-shlibdeps finds what is linked; the rest is opened or run only when it is needed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the sonde contributors" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "performance measurement of parallel programs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "sonde shows where the time of a parallel program goes, and why. It measures
unmodified MPI, OpenMP and threaded programs with whole call paths.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CPACK_DEBIAN_PACKAGE_DEPENDS libzstd1)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, binutils, gcc, libc6-dev, libpapi-dev, python3")
include(CPack)
