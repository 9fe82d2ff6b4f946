perceptron_need(Catch2)
include(Catch)
include(CheckCXXCompilerFlag)

function(perceptron_suite name prefix)
  perceptron_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain)
  target_compile_definitions(${name} PRIVATE PERCEPTRON_SOURCE="${PROJECT_SOURCE_DIR}"
                                             $<$<VERSION_GREATER_EQUAL:${Catch2_VERSION},3>:PERCEPTRON_CATCH_3>)
  catch_discover_tests(${name} TEST_PREFIX "${prefix}" PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: needs")
endfunction()

perceptron_suite(unit_tests "" scores/same_bits.cpp loop/parts.cpp data/sets.cpp kernels/dual.cpp models/textbook.cpp)

# Eigen's alignment depends on -march, so this build is a program of its own.
check_cxx_compiler_flag(-march=native has_march_native)
if(has_march_native AND NOT CMAKE_CROSSCOMPILING)
  perceptron_suite(native_tests "native: " scores/same_bits.cpp kernels/dual.cpp)
  target_compile_options(native_tests PRIVATE -march=native)
endif()

foreach(name no_heap fast_math)
  perceptron_executable(${name} core/${name}.cpp)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_compile_options(fast_math PRIVATE -ffast-math)
