#pragma once

// Tables from files and from memory, and save and load for models. It needs the target perceptron::io.

#include "core/standard.hpp"
// That comes first, so that an older standard gets one line.
#include "io/make_table.hpp"
#include "io/model_file.hpp"
#include "io/reader.hpp"
#include "perceptron.hpp"
