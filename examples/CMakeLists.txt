# Each example is also a test, which passes if its output matches.
function(perceptron_example source expected)
  get_filename_component(name ${source} NAME_WE)
  perceptron_executable(${name} ${source})
  add_test(NAME "example: ${name}" COMMAND ${name} ${ARGN})
  set_tests_properties("example: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

perceptron_example(readme.cpp "w = 1 1, b = -3.converged: 1 in 7 updates")
perceptron_example(textbook/primal.cpp "sign.x1 \\+ x2 - 3.: 7 updates in 18 visits, converged, 6 epochs, loss 0" primal.svg)
perceptron_example(textbook/dual.cpp "\\(2, 0, 5\\) +-3.*alpha = \\(1, 0, 2.5\\)")
perceptron_example(textbook/repeat.cpp "7 updates in 15 visits.*x1 \\+ 3 x2 - 3.*3 x1 \\+ 4 x2 - 3")
perceptron_example(textbook/fixed_increment.cpp "\\(-3, 0, 1\\): 8 updates in 17.*\\(0, -1, 3, 0\\): 5 updates in 14")
perceptron_example(textbook/neuron.cpp "sign.-8.4 x1 - 35.38 x2 - 6.21 x3")
perceptron_example(textbook/novikoff.cpp " 117 +7 .*XOR is inseparable")
perceptron_example(textbook/xor_kernel.cpp "visits, converged")
perceptron_example(extend.cpp "stopped by custom policy with accuracy (1|0.9)")
perceptron_example(table.cpp "accuracy (1|0.9).*setosa" ${CMAKE_CURRENT_SOURCE_DIR}/data/iris.csv iris.model)
perceptron_example(in_memory.cpp "^ripe.unripe")
perceptron_example(messages.cpp "^delivery.access 0.[0-2].*billing 0.[5-9]")
perceptron_executable(service service.cpp)
# These train for a millisecond, and would take a minute each to optimise.
foreach(name table in_memory messages service)
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endforeach()
if(PERCEPTRON_BUILD_PROGRAM)
  add_test(NAME "example: service" COMMAND sh -c "printf '__label__up it works\\n__label__down it broke\\n' | \"$0\" train - --model service.model &&
    printf 'odd noise\\nsound <- odd noise\\n' | \"$1\" service.model && echo 'odd noise' | \"$1\" service.model"
    $<TARGET_FILE:perceptron_program> $<TARGET_FILE:service>)
  set_tests_properties("example: service" PROPERTIES PASS_REGULAR_EXPRESSION "ask a person.noted.sound")
endif()

perceptron_executable(pocket textbook/pocket.cpp)
add_test(NAME "example: pocket" COMMAND sh -c "[ -n \"$PERCEPTRON_DATA\" ] || exit 77
  \"$0\" \"$PERCEPTRON_DATA/hw1_18_train.dat\" \"$PERCEPTRON_DATA/hw1_18_test.dat\" | grep -E '50 +pocket +0.13'"
  $<TARGET_FILE:pocket>)
set_tests_properties("example: pocket" PROPERTIES SKIP_RETURN_CODE 77)

find_package(ZLIB QUIET)
if(ZLIB_FOUND)
  perceptron_example(fashion.cpp "test accuracy 0.8[4-9]" linear)
  target_link_libraries(fashion PRIVATE ZLIB::ZLIB)
  set_tests_properties("example: fashion" PROPERTIES SKIP_REGULAR_EXPRESSION "cannot read")
endif()

find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  perceptron_executable(mpi_train mpi.cpp)
  target_link_libraries(mpi_train PRIVATE MPI::MPI_CXX)
endif()
