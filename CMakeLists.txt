cmake_minimum_required(VERSION 3.20)
project(mpidoctor VERSION 0.1.0 LANGUAGES C)

include(CTest)

option(MPIDOCTOR_STRICT "Treat compiler warnings as errors" OFF)
option(MPIDOCTOR_SANITIZE "Build the advisor and the unit tests with ASan and UBSan" OFF)
option(MPIDOCTOR_FUZZ "Link tests/fuzz with libFuzzer; needs clang and MPIDOCTOR_SANITIZE" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${MPIDOCTOR_STRICT}>:-Werror>)
set(strict_warnings -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wundef -Wvla)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(HWLOC REQUIRED hwloc>=2)
find_package(MPI COMPONENTS C)

# Of UCX only the header is needed: the library is loaded at run time.
find_path(MPIDOCTOR_UCX_INCLUDE_DIR uct/api/uct.h HINTS $ENV{UCX_HOME} PATH_SUFFIXES include)
if(NOT MPIDOCTOR_UCX_INCLUDE_DIR)
  message(STATUS "UCX will not be asked for its memory domains: uct.h was not found (set UCX_HOME)")
endif()

# The build tree is laid out like an installation, so the advisor finds its parts in one way only:
# relative to its own executable.
set(private_dir lib/mpidoctor)
set(data_dir share/mpidoctor)

# Copies files of the current source directory, under their relative paths, to `destination` in
# both the build tree and the installation. The first copies are listed in `shipped_copies`.
function(ship_files destination)
  set(copies)
  foreach(file IN LISTS ARGN)
    set(copy ${PROJECT_BINARY_DIR}/${destination}/${file})
    configure_file(${file} ${copy} COPYONLY)
    get_filename_component(folder ${file} DIRECTORY)
    install(FILES ${file} DESTINATION ${destination}/${folder})
    list(APPEND copies ${copy})
  endforeach()
  set(shipped_copies ${copies} PARENT_SCOPE)

  # The advisor reads whatever is there, so a file that left the sources must leave the copy too.
  file(GLOB_RECURSE stale ${PROJECT_BINARY_DIR}/${destination}/*)
  list(REMOVE_ITEM stale ${copies})
  if(stale)
    file(REMOVE ${stale})
  endif()
endfunction()

add_subdirectory(probe)
add_subdirectory(db)
add_subdirectory(advisor)
add_subdirectory(advisor/bug_report)
add_subdirectory(packaging)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
