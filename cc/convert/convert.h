// Writes a model in another format.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cc/runtime/load_options.h"

namespace mrt {

// The numbers are those of mrt.h.
enum class ModelFormat : uint8_t { kMrt, kMegEngine };
enum class Detail : uint8_t { kSourceLocations, kOperatorNames, kVariableNames, kWeightNames };
enum class WeightKind : uint8_t { kUnchanged, kFloat16, kInt8, kInt4 };

struct ConvertOptions {
  bool Keeps(Detail detail) const { return (stripped & 1U << static_cast<int>(detail)) == 0; }

  ModelFormat format = ModelFormat::kMrt;
  bool prefer_size = false;
  uint32_t stripped = 0;                        // A bit for each Detail.
  std::map<std::string, std::string> metadata;  // Adds to the model's own, and overrides it.
  WeightKind weights = WeightKind::kUnchanged;
  std::vector<std::string> kept_layers;  // Patterns for module paths, as a shell has for files.

  // For a format that holds one straight graph.
  std::optional<std::vector<Value>> example_inputs;
  std::vector<std::pair<std::string, std::string>> output_aliases;  // Each alias, and its output.

  // May throw, to cancel.
  std::function<void(const char* stage, int64_t done, int64_t total)> progress =
      [](const char*, int64_t, int64_t) {};
};

class Model;

struct MrtSummary {
  int64_t operator_count;
  Value layers;  // None unless weights were to be shrunk.
};

// Compiles all methods.
MrtSummary WriteMrt(Model& model, const ConvertOptions& options, ByteSink sink);

// Returns a dict that reports on what was written. Any failure leaves an older file whole.
Value Convert(const Bytes& file, const LoadOptions& load_options, const ConvertOptions& options,
              const std::string& path);

}  // namespace mrt
