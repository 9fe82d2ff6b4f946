cmake_minimum_required(VERSION 3.25)
project(perceptron VERSION 0.2.0 DESCRIPTION "Perceptrons that give the textbook's answer, fast" LANGUAGES CXX)

option(PERCEPTRON_BUILD_PROGRAM "Build the perceptron program (needs CLI11 and nlohmann/json)" ${PROJECT_IS_TOP_LEVEL})
option(PERCEPTRON_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(PERCEPTRON_BUILD_TESTS "Build the tests (needs Catch2)" ${PROJECT_IS_TOP_LEVEL})
option(PERCEPTRON_BUILD_BENCHMARKS "Build the benchmarks (needs Google Benchmark and zlib)" OFF)
option(PERCEPTRON_FETCH_IO "Fetch fast_float and utf8proc, for perceptron::io, if they are not installed" ${PERCEPTRON_BUILD_PROGRAM})
option(PERCEPTRON_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Dependencies.cmake)
perceptron_need(Eigen3)
include(cmake/perceptron-io.cmake)
if(PERCEPTRON_FETCH_IO OR PERCEPTRON_BUILD_TESTS OR PERCEPTRON_BUILD_EXAMPLES OR PERCEPTRON_BUILD_BENCHMARKS)
  perceptron_fetch_for_io()
endif()
find_package(Threads)
set(MPI_CXX_SKIP_MPICXX ON)  # the examples and tests use the C interface only

add_library(perceptron INTERFACE)
add_library(perceptron::perceptron ALIAS perceptron)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.hpp)
target_sources(perceptron INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${headers})
target_compile_features(perceptron INTERFACE cxx_std_20)
target_link_libraries(perceptron INTERFACE Eigen3::Eigen $<TARGET_NAME_IF_EXISTS:Threads::Threads>)

# io.hpp and classifier.hpp. If its libraries are missing, those headers say so; the core does not need them.
add_library(perceptron_io INTERFACE)
add_library(perceptron::io ALIAS perceptron_io)
set_target_properties(perceptron_io PROPERTIES EXPORT_NAME io)
target_link_libraries(perceptron_io INTERFACE perceptron $<TARGET_NAME_IF_EXISTS:perceptron::fast_float>
                                              $<TARGET_NAME_IF_EXISTS:perceptron::utf8proc>)

# Our own programs build with these warnings. Nothing of this reaches a user's targets.
function(perceptron_executable name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE perceptron::io)
  set_target_properties(${name} PROPERTIES CXX_STANDARD 20 CXX_EXTENSIONS OFF)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
  endif()
  if(MINGW)
    target_compile_options(${name} PRIVATE -Wa,-mbig-obj)
  endif()
  # Before 12.3, g++ warns falsely inside its own AVX-512 intrinsics (GCC bug 105593).
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3
     AND (name MATCHES "native" OR CMAKE_CXX_FLAGS MATCHES "-march"))
    target_compile_options(${name} PRIVATE -Wno-maybe-uninitialized -Wno-uninitialized)
  endif()
endfunction()

# Files that use the same templates become one translation unit, so that those are compiled once.
function(perceptron_compile_together target group)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
endfunction()

if(PERCEPTRON_BUILD_TESTS)
  enable_testing()
endif()
if(PERCEPTRON_BUILD_PROGRAM)
  add_subdirectory(examples/cli)
endif()
if(PERCEPTRON_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(PERCEPTRON_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(PERCEPTRON_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(PERCEPTRON_INSTALL)
  include(cmake/Install.cmake)
endif()
