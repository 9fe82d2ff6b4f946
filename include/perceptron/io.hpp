#pragma once

// Tables from files and from memory, and save and load for models. It needs the target perceptron::io.

#include "core/standard.hpp"
// The header above comes first, so that compiling without C++20 gives one clear error.
#include "io/make_table.hpp"
#include "io/model_file.hpp"
#include "io/reader.hpp"
#include "perceptron.hpp"
