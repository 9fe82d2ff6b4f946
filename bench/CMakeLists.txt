perceptron_need(benchmark)
find_package(ZLIB REQUIRED)
perceptron_executable(perceptron_bench primal.cpp dual.cpp files.cpp data.cpp)
target_link_libraries(perceptron_bench PRIVATE benchmark::benchmark ZLIB::ZLIB)
