// The part of LibTorch-Lite's C++ API that apps use, over mrt.h. C++14 will do. LibTorch's own
// include paths, such as <torch/script.h> and <LibTorch-Lite/LibTorch-Lite.h>, all lead here.
#pragma once

#include "mrt/libtorch/functions.h"
#include "mrt/libtorch/module.h"
#include "mrt/libtorch/settings.h"

// Apps count on LibTorch to include these.
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstring>
#include <iostream>
#include <map>
