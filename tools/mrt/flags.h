// What the command line says. main.cc describes each flag.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mrt::cli {

// In the order of mrt_limit.
inline constexpr const char* kLimitNames[] = {"model-memory",     "session-memory", "call-depth",
                                              "graph-size",       "inflated-bytes", "load-steps",
                                              "load-milliseconds"};

struct LoadFlags {
  std::string model;
  std::vector<std::string> disabled_passes;
  std::vector<std::pair<std::string, int64_t>> limits;
  std::vector<std::string> kept_attributes;
  std::string operator_check = "forward";
  double timeout = 0;  // For the load, and then for each call.
  bool source = false;
  bool eval = false;
  bool verify_checksums = false;
  bool half_precision = false;
};

struct PictureFlags {
  std::string resize;
  std::string crop;
  std::vector<float> mean;
  std::vector<float> deviation;
  bool gray = false;
};

struct CallFlags {
  LoadFlags load;
  std::string method = "forward";
  int threads = 0;
  uint64_t seed = 0;

  std::vector<std::string> inputs;
  std::string inputs_file;
  int bundled_input = -1;
  PictureFlags picture;
};

struct RunFlags : CallFlags {
  std::string output;
  std::string labels;
  int top = 0;
};

// Those of PyTorch's speed_benchmark_torch that make up inputs.
struct SyntheticInputFlags {
  std::string dims;
  std::string types;
  std::string memory_formats;
  int64_t text_length = 0;
  bool none = false;
};

struct BenchFlags : CallFlags {
  int warmup = 3;
  int iterations = 20;
  bool profile = false;
  bool graph = false;
  bool json = false;
  std::string trace;
  std::string page;

  SyntheticInputFlags synthetic;
  bool print_output = false;
  bool report_pep = false;
  bool vulkan = false;
};

// `load` is for the reference.
struct CompareFlags : CallFlags {
  std::string candidate;
  double tolerance = 1e-3;
  bool json = false;
};

struct InfoFlags {
  LoadFlags load;
  bool json = false;
  std::string graph;
};

struct OpsFlags {
  std::vector<std::string> models;
  std::string output;
  bool source = false;
};

// In the order of mrt_detail.
inline constexpr const char* kDetailNames[] = {"locations", "operator-names", "variable-names",
                                               "weight-names"};

// In the order of mrt_weights.
inline constexpr const char* kWeightNames[] = {"unchanged", "float16", "int8", "int4"};

struct ConvertFlags {
  LoadFlags load;
  std::string output;
  std::string inputs_file;
  std::vector<std::string> stripped;
  std::vector<std::string> metadata;  // Each is KEY=VALUE, as each alias is.
  std::vector<std::string> output_aliases;
  std::string weights = kWeightNames[0];  // One of kWeightNames.
  std::vector<std::string> kept_layers;
  bool prefer_size = false;
  bool json = false;
};

void Convert(const ConvertFlags& flags);
void Run(const RunFlags& flags);
void Bench(const BenchFlags& flags);
void Compare(const CompareFlags& flags);
void Info(const InfoFlags& flags);
void Ops(const OpsFlags& flags);

}  // namespace mrt::cli
