#pragma once

// Pictures of training, as SVG text, and write_file to store them. For a Classifier, see classifier.hpp's Picture.

#include "io/write_file.hpp"
#include "plot/regions.hpp"
#include "plot/training.hpp"
