# Looks for the two libraries that perceptron::io needs, in the build and again in a project that uses an install.
# utf8proc is found by its files, because Debian's package has no CMake configuration.
find_path(PERCEPTRON_FAST_FLOAT_INCLUDE fast_float/fast_float.h)
find_path(PERCEPTRON_UTF8PROC_INCLUDE utf8proc.h)
find_library(PERCEPTRON_UTF8PROC_LIBRARY NAMES utf8proc utf8proc_static)
mark_as_advanced(PERCEPTRON_FAST_FLOAT_INCLUDE PERCEPTRON_UTF8PROC_INCLUDE PERCEPTRON_UTF8PROC_LIBRARY)

if(PERCEPTRON_FAST_FLOAT_INCLUDE AND NOT TARGET perceptron::fast_float)
  add_library(perceptron::fast_float INTERFACE IMPORTED GLOBAL)
  target_include_directories(perceptron::fast_float INTERFACE ${PERCEPTRON_FAST_FLOAT_INCLUDE})
endif()
if(PERCEPTRON_UTF8PROC_INCLUDE AND PERCEPTRON_UTF8PROC_LIBRARY AND NOT TARGET perceptron::utf8proc)
  add_library(perceptron::utf8proc INTERFACE IMPORTED GLOBAL)
  target_include_directories(perceptron::utf8proc INTERFACE ${PERCEPTRON_UTF8PROC_INCLUDE})
  target_link_libraries(perceptron::utf8proc INTERFACE ${PERCEPTRON_UTF8PROC_LIBRARY})
  if(PERCEPTRON_UTF8PROC_LIBRARY MATCHES "perceptron_utf8proc|utf8proc_static")
    target_compile_definitions(perceptron::utf8proc INTERFACE UTF8PROC_STATIC)
  endif()
endif()
