#pragma once

// The message is the name of a missing file, which ends the compilation at once. An #error would be followed by
// hundreds of other errors.
#ifndef __cpp_concepts
#include "perceptron needs C++20: compile with -std=c++20"
#endif
