#pragma once

// Pictures of training, as SVG text, and write_file to store them. For a Classifier, see classifier.hpp's Picture.

#include "core/standard.hpp"
// That comes first, so that an older standard gets one line.
#include "io/write_file.hpp"
#include "plot/regions.hpp"
#include "plot/training.hpp"
