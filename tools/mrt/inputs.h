#pragma once

#include <vector>

#include "tools/mrt/api.h"
#include "tools/mrt/flags.h"

namespace mrt::cli {

// The arguments that the flags give: files, literals, a file of them all, or a bundled input.
std::vector<Value> ReadArguments(const Model& model, const CallFlags& flags);

// Likewise; but with no input named, the first that the model carries, if it has any.
std::vector<Value> ReadOrFindArguments(const Model& model, CallFlags flags);

// A file of them all: a tuple, named arrays, or the only one.
std::vector<Value> ReadArguments(const std::string& path, const std::vector<Value>& parameters,
                                 const PictureFlags& picture = {});

// Tensors of ones.
std::vector<Value> MakeSyntheticArguments(const SyntheticInputFlags& flags);

bool HasMethod(const Model& model, const std::string& name);

}  // namespace mrt::cli
