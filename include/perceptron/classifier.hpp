#pragma once

// Classifier, for a table as people have it, with cross-validation, streaming, inspection, pictures and export.

#include "core/standard.hpp"
// The header above comes first, so that compiling without C++20 gives one clear error.
#include "classifier/classifier.hpp"
#include "classifier/classifier_file.hpp"
#include "classifier/export.hpp"
#include "classifier/picture.hpp"
#include "classifier/stream.hpp"
#include "classifier/validation.hpp"
#include "io.hpp"
