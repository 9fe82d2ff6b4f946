include(CMakeFindDependencyMacro)
find_dependency(Eigen3 CONFIG)
find_package(Threads QUIET)
include(${CMAKE_CURRENT_LIST_DIR}/perceptron-targets.cmake)
