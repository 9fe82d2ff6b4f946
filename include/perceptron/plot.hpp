#pragma once

// Pictures of training, as SVG text, and write_file to store them. For a Classifier, see classifier.hpp's Picture.

#include "core/standard.hpp"
// The header above comes first, so that compiling without C++20 gives one clear error.
#include "io/write_file.hpp"
#include "plot/regions.hpp"
#include "plot/training.hpp"
