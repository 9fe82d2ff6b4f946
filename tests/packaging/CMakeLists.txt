# A user's project. It takes the installed package or, given -DREPOSITORY=URL, fetches the source.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(perceptron GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${TAG})
  FetchContent_MakeAvailable(perceptron)
else()
  find_package(perceptron 0.1 REQUIRED COMPONENTS io)
endif()

add_executable(consumer readme.cpp)
target_link_libraries(consumer PRIVATE perceptron::perceptron)
add_executable(io_consumer io_consumer.cpp)
target_link_libraries(io_consumer PRIVATE perceptron::io)
