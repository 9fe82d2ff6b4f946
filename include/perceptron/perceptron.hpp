#pragma once

// The core of the library: every model, the stop policies, the metrics and separability. It needs Eigen only.

#include "core/standard.hpp"
// The header above comes first, so that compiling without C++20 gives one clear error.
#include "loop/held_out.hpp"
#include "models/calibration.hpp"
#include "models/dual.hpp"
#include "models/metrics.hpp"
#include "models/multiclass.hpp"
#include "models/multiclass_dual.hpp"
#include "models/primal.hpp"
#include "separability/separability.hpp"
