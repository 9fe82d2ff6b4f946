include(CMakeFindDependencyMacro)
find_dependency(Eigen3 CONFIG)
find_package(Threads QUIET)
include(${CMAKE_CURRENT_LIST_DIR}/perceptron-io.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/perceptron-targets.cmake)

# The core needs neither library, so their absence is an error only for a project that asks for the component io.
if(TARGET perceptron::fast_float AND TARGET perceptron::utf8proc)
  set(perceptron_io_FOUND TRUE)
elseif(perceptron_FIND_REQUIRED_io)
  set(perceptron_FOUND FALSE)
  set(perceptron_NOT_FOUND_MESSAGE "perceptron::io needs fast_float and utf8proc (Debian: libfast-float-dev libutf8proc-dev)")
endif()
