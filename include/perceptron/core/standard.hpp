#pragma once

// An #error would be followed by hundreds of others. A file that cannot be found ends the compilation at once.
#ifndef __cpp_concepts
#include "perceptron needs C++20: compile with -std=c++20"
#endif
