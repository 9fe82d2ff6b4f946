# perceptron_need(NAME) uses the installed package, and otherwise fetches a pinned release.
include(FetchContent)

# The arguments say where from. Each hash agrees with the recipes of public package collections.
macro(perceptron_fetch name)
  message(STATUS "perceptron: ${name} is not installed, so fetching it")
  FetchContent_Declare(${name} ${ARGN} SYSTEM)
  FetchContent_MakeAvailable(${name})
endmacro()

macro(perceptron_fetch_from_github name repository tag sha256)
  perceptron_fetch(${name} URL https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz URL_HASH SHA256=${sha256} ${ARGN})
endmacro()

macro(perceptron_need name)
  # No version is asked for: "3.4" would reject Eigen 5. The headers check the floor.
  if(NOT ("${name}" STREQUAL "Eigen3" AND TARGET Eigen3::Eigen))
    find_package(${name} CONFIG QUIET)
  endif()
  if("${name}" STREQUAL "Eigen3" AND NOT TARGET Eigen3::Eigen)
    # Headers only: Eigen's own CMake project would add its tests and install rules to ours.
    perceptron_fetch(Eigen3 URL https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
                     URL_HASH SHA256=8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72 SOURCE_SUBDIR headers-only)
    add_library(Eigen3::Eigen INTERFACE IMPORTED GLOBAL)
    target_include_directories(Eigen3::Eigen INTERFACE ${eigen3_SOURCE_DIR})
  elseif("${name}" STREQUAL "Catch2" AND NOT Catch2_FOUND)
    set(CATCH_BUILD_STATIC_LIBRARY ON)
    set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
    perceptron_fetch_from_github(Catch2 catchorg/Catch2 v2.13.10 d54a712b7b1d7708bc7a819a8e6e47b2fde9536f487b89ccbca295072a7d9943)
    list(APPEND CMAKE_MODULE_PATH ${catch2_SOURCE_DIR}/contrib)
  elseif("${name}" STREQUAL "CLI11" AND NOT CLI11_FOUND)
    perceptron_fetch_from_github(CLI11 CLIUtils/CLI11 v2.4.2 f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a)
  elseif("${name}" STREQUAL "nlohmann_json" AND NOT nlohmann_json_FOUND)
    perceptron_fetch_from_github(nlohmann_json nlohmann/json v3.11.3 0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406)
  elseif("${name}" STREQUAL "benchmark" AND NOT benchmark_FOUND)
    set(BENCHMARK_ENABLE_TESTING OFF CACHE BOOL "")
    set(BENCHMARK_ENABLE_INSTALL OFF CACHE BOOL "")
    perceptron_fetch_from_github(benchmark google/benchmark v1.7.1 6430e4092653380d9dc4ccb45a1e2dc9259d581f4866dc0759713126056bc1d7)
  endif()
endmacro()

# Makes the targets that perceptron-io.cmake did not find.
macro(perceptron_fetch_for_io)
  if(NOT TARGET perceptron::fast_float)
    perceptron_fetch(fast_float GIT_REPOSITORY https://github.com/fastfloat/fast_float.git GIT_TAG v3.9.0 GIT_SHALLOW ON
                     SOURCE_SUBDIR headers-only)
    add_library(perceptron::fast_float INTERFACE IMPORTED GLOBAL)
    target_include_directories(perceptron::fast_float INTERFACE ${fast_float_SOURCE_DIR}/include)
  endif()
  if(NOT TARGET perceptron::utf8proc)
    # It is one C file, and its own CMake project would add install rules to ours.
    perceptron_fetch_from_github(utf8proc JuliaStrings/utf8proc v2.8.0 a0a60a79fe6f6d54e7d411facbfcc867a6e198608f2cd992490e46f04b1bcecc
                                 SOURCE_SUBDIR sources-only)
    enable_language(C)
    add_library(perceptron_utf8proc STATIC ${utf8proc_SOURCE_DIR}/utf8proc.c)
    target_compile_definitions(perceptron_utf8proc PUBLIC UTF8PROC_STATIC)
    target_include_directories(perceptron_utf8proc SYSTEM PUBLIC ${utf8proc_SOURCE_DIR})
    set_target_properties(perceptron_utf8proc PROPERTIES POSITION_INDEPENDENT_CODE ON)
    add_library(perceptron::utf8proc INTERFACE IMPORTED GLOBAL)
    target_link_libraries(perceptron::utf8proc INTERFACE perceptron_utf8proc)
  endif()
endmacro()
