#pragma once

// Files: read_csv, read_svmlight, read_table and Reader for data; save and load for models.

#include "io/model_file.hpp"
#include "io/reader.hpp"
#include "perceptron.hpp"
