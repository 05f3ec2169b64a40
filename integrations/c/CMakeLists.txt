# Builds the libraries with Cargo, and installs them with their header, a CMake package and a pkg-config file.
cmake_minimum_required(VERSION 3.20)
file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(hullpack VERSION ${version} LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(HULLPACK_FEATURES rapier CACHE STRING "Cargo's features, with commas: any of rapier and deterministic")
set(HULLPACK_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(CARGO cargo REQUIRED)

if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    set(built "${HULLPACK_TARGET_DIR}/debug")
else()
    set(built "${HULLPACK_TARGET_DIR}/release")
    set(release --release)
endif()
add_custom_target(libraries ALL
    COMMAND "${CARGO}" build --locked ${release} --no-default-features "--features=${HULLPACK_FEATURES}"
            --target-dir "${HULLPACK_TARGET_DIR}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)

# `system_libraries` are those that Rust's standard library needs beside the static one.
set(static_library ${CMAKE_STATIC_LIBRARY_PREFIX}hullpack_c${CMAKE_STATIC_LIBRARY_SUFFIX})
if(WIN32)
    set(shared_library hullpack_c.dll)
    set(shared_folder ${CMAKE_INSTALL_BINDIR})
    set(import_library libhullpack_c.dll.a)
    if(MSVC)
        set(import_library hullpack_c.dll.lib)
    endif()
    set(system_libraries ntdll userenv ws2_32 dbghelp)
    install(FILES "${built}/${import_library}" TYPE LIB)
else()
    set(shared_library libhullpack_c${CMAKE_SHARED_LIBRARY_SUFFIX})
    set(shared_folder ${CMAKE_INSTALL_LIBDIR})
    set(system_libraries pthread dl m)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hullpack)
configure_package_config_file(cmake/hullpackConfig.cmake.in hullpackConfig.cmake INSTALL_DESTINATION ${package_folder}
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_folder)
write_basic_package_version_file(hullpackConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

# Relative to itself, so that it holds under any prefix.
file(RELATIVE_PATH include_from_pc "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " -l" system_flags)
configure_file(cmake/hullpack.pc.in hullpack.pc @ONLY)

install(FILES include/hullpack.h TYPE INCLUDE)
install(FILES "${built}/${static_library}" TYPE LIB)
install(PROGRAMS "${built}/${shared_library}" DESTINATION ${shared_folder})
install(FILES "${PROJECT_BINARY_DIR}/hullpackConfig.cmake" "${PROJECT_BINARY_DIR}/hullpackConfigVersion.cmake"
    DESTINATION ${package_folder})
install(FILES "${PROJECT_BINARY_DIR}/hullpack.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES csharp/Hullpack.cs csharp/Native.g.cs DESTINATION ${CMAKE_INSTALL_DATADIR}/hullpack/csharp)
