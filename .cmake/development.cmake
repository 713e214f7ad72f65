# Flags and libraries for this project's own programs. Consumers never get them.

set(DATAWALL_PACKAGES_DIR "${PROJECT_SOURCE_DIR}/build/packages" CACHE PATH "Where conda-forge packages go")
option(DATAWALL_FETCH_PACKAGES "Download Boost, Catch2 and xsimd if they are needed and missing" OFF)
set(CMAKE_CXX_STANDARD 17 CACHE STRING "The C++ standard of the project's own programs")
set(CMAKE_CXX_EXTENSIONS OFF)

if(MSVC)
  add_compile_options(/W4 /permissive-)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow)
endif()

# Sets <name>_PREFIX to the folder for that package from conda-forge, which micromamba fills only if asked.
function(datawall_conda name specification)
  find_program(DATAWALL_MICROMAMBA micromamba)
  set(prefix "${DATAWALL_PACKAGES_DIR}/${name}")
  if(DATAWALL_FETCH_PACKAGES AND DATAWALL_MICROMAMBA)
    file(LOCK "${prefix}.lock" GUARD FUNCTION) # another build may be fetching it
    if(NOT EXISTS "${prefix}/include")
      execute_process(COMMAND "${DATAWALL_MICROMAMBA}" create --quiet --yes --no-deps --prefix "${prefix}"
                              --override-channels --channel conda-forge "${specification}")
    endif()
  endif()
  set(${name}_PREFIX "${prefix}" PARENT_SCOPE)
endfunction()

# Adds the target datawall_<name> for a header-only library: the installed one, else conda-forge's.
function(datawall_headers name header specification)
  find_path(DATAWALL_${name}_INCLUDE "${header}")
  if(NOT DATAWALL_${name}_INCLUDE)
    datawall_conda(${name} "${specification}")
    find_path(DATAWALL_${name}_INCLUDE "${header}" HINTS "${${name}_PREFIX}/include")
  endif()
  if(NOT DATAWALL_${name}_INCLUDE)
    message(FATAL_ERROR "${header} is missing. Install ${name}, or have micromamba fetch it with -DDATAWALL_FETCH_PACKAGES=ON.")
  endif()
  add_library(datawall_${name} INTERFACE)
  target_include_directories(datawall_${name} SYSTEM INTERFACE "${DATAWALL_${name}_INCLUDE}")
endfunction()

if(DATAWALL_BUILD_TESTS OR DATAWALL_BUILD_BENCHMARKS)
  datawall_headers(boost boost/multiprecision/cpp_bin_float.hpp libboost-headers)
endif()

# libcsv, for the programs that read files of runs. The other examples do without it.
find_file(DATAWALL_CSV_HEADER csv.h)
find_library(DATAWALL_CSV_LIBRARY csv PATH_SUFFIXES ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
if(DATAWALL_CSV_HEADER AND DATAWALL_CSV_LIBRARY)
  # A copy, since a compiler with a C library of its own must not search the rest of /usr/include.
  configure_file("${DATAWALL_CSV_HEADER}" "${PROJECT_BINARY_DIR}/libcsv/csv.h" COPYONLY)
  add_library(datawall_csv INTERFACE)
  target_include_directories(datawall_csv SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/libcsv")
  target_link_libraries(datawall_csv INTERFACE "${DATAWALL_CSV_LIBRARY}")
elseif(DATAWALL_BUILD_TESTS OR DATAWALL_BUILD_BENCHMARKS)
  message(FATAL_ERROR "libcsv is missing. Install it: on Debian, it is libcsv-dev.")
else()
  message(WARNING "libcsv is missing, so the examples that read files are left out. On Debian, it is libcsv-dev.")
endif()
