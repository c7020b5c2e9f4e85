// An archive stores each of its programs whole. Here they become the methods of one model, in which
// state of the same name is one tensor, and so are equal weights.
#pragma once

#include <map>
#include <span>

#include "cc/formats/pt2/weights.h"

namespace mrt::pt2 {

class Sharing {
 public:
  // Learns which of the attributes below `root` the method reads, and which it writes.
  void NoteUses(const ir::Function& method, const Value& root);

  // Points the weights at the storages that they share. State starts as the first program has it.
  void Apply(std::span<Weights* const> programs, std::vector<std::string>& warnings);

 private:
  enum Use : uint8_t { kUnused, kRead, kWritten };

  void ShareState(std::span<Weights* const> programs, std::vector<std::string>& warnings);
  void ShareEqualWeights(std::span<Weights* const> programs);
  Tensor Replaced(const Tensor& weight) const;

  std::map<const Storage*, Use> uses_;
  std::map<const Storage*, Tensor> replacements_;  // A tensor in the storage to use instead.
};

}  // namespace mrt::pt2
