#pragma once

#include "tools/mrt/api.h"
#include "tools/mrt/flags.h"

namespace mrt::cli {

Options MakeOptions(const LoadFlags& flags);
Value Inspect(const LoadFlags& flags);
Model LoadModel(const LoadFlags& flags, const Options& options);
Model LoadModel(const LoadFlags& flags);
Session NewSession(const Model& model, const CallFlags& flags);

}  // namespace mrt::cli
