perceptron_need(Catch2)
include(Catch)
include(CheckCXXCompilerFlag)

option(PERCEPTRON_COMPILE_CATCH_MAIN "Compile Catch2 2's main, if its library was built for another standard library" OFF)
set(catch_main Catch2::Catch2WithMain)
if(PERCEPTRON_COMPILE_CATCH_MAIN)
  file(CONFIGURE OUTPUT catch_main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  add_library(catch_main STATIC ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
  set(catch_main catch_main)
endif()

function(perceptron_suite name)
  perceptron_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${catch_main})
  target_compile_definitions(${name} PRIVATE PERCEPTRON_SOURCE="${PROJECT_SOURCE_DIR}"
                                             $<$<VERSION_GREATER_EQUAL:${Catch2_VERSION},3>:PERCEPTRON_CATCH_3>)
  endfunction()

set(skips SKIP_REGULAR_EXPRESSION "skipped: needs")

file(GLOB table_tests CONFIGURE_DEPENDS classifier/*.cpp io/*.cpp)
file(GLOB core_tests CONFIGURE_DEPENDS data/*.cpp filters/*.cpp kernels/*.cpp loop/*.cpp models/*.cpp separability/*.cpp)
perceptron_suite(unit_tests ${table_tests} ${core_tests})
perceptron_compile_together(unit_tests tables ${table_tests})
perceptron_compile_together(unit_tests core ${core_tests})
catch_discover_tests(unit_tests PROPERTIES ${skips})

# The path of compilers without vector types. Under -march=native the compiler also fuses the products that it may.
perceptron_suite(native_scalar_tests filters/same_bits.cpp kernels/dual.cpp)
target_compile_definitions(native_scalar_tests PRIVATE PERCEPTRON_NO_VECTOR_TYPES)
check_cxx_compiler_flag(-march=native has_march_native)
if(has_march_native AND NOT CMAKE_CROSSCOMPILING)
  target_compile_options(native_scalar_tests PRIVATE -march=native)
endif()
perceptron_compile_together(native_scalar_tests core filters/same_bits.cpp kernels/dual.cpp)
catch_discover_tests(native_scalar_tests TEST_PREFIX "no vector types: ")

foreach(name no_heap fast_math warm_prediction)
  perceptron_executable(${name} core/${name}.cpp)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_compile_options(fast_math PRIVATE -ffast-math)
target_compile_options(warm_prediction PRIVATE -O0)
target_compile_definitions(warm_prediction PRIVATE PERCEPTRON_SOURCE="${PROJECT_SOURCE_DIR}")

find_package(Python3 QUIET)
if(PERCEPTRON_BUILD_PROGRAM AND Python3_FOUND)
  foreach(data Own Files Public)
    add_test(NAME "program: ${data}" COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/program/test_program.py
                                                  $<TARGET_FILE:perceptron_program> ${CMAKE_CXX_COMPILER} ${data})
    set_tests_properties("program: ${data}" PROPERTIES ${skips})
  endforeach()
endif()

find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  perceptron_suite(mpi_tests mpi.cpp)
  target_link_libraries(mpi_tests PRIVATE MPI::MPI_CXX)
  # Open MPI is told that root and more ranks than cores are meant, and to talk through shared memory only.
  set(open_mpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
               OMPI_MCA_btl=^tcp,openib,ofi,uct OMPI_MCA_pml=ob1)
  foreach(ranks 1 2 4)
    set(launch ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:mpi_tests>)
    add_test(NAME "mpi: ${ranks} ranks" COMMAND ${launch} "~[public]")
    add_test(NAME "mpi: ${ranks} ranks, public data" COMMAND ${launch} "[public]")
    set_tests_properties("mpi: ${ranks} ranks" "mpi: ${ranks} ranks, public data"
                         PROPERTIES ${skips} ENVIRONMENT "${open_mpi}" PROCESSORS ${ranks} TIMEOUT 120)
  endforeach()
endif()
