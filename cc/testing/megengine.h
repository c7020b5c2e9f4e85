// The files in testdata/megengine, with what MegEngine computed for them.
#pragma once

#include "cc/testing/models.h"

namespace mrt {

Bytes ReadMegEngineFixture(const std::string& name);  // Without ".mge".

struct MegEngineCase {
  // Runs the model, and compares each of its results.
  testing::AssertionResult IsMatchedBy(const std::shared_ptr<Model>& model) const;

  std::string name;
  std::vector<Value> inputs;  // The graphs take them in the order of their names.
  std::vector<Value> expected;
};

std::vector<MegEngineCase> MegEngineCases();

}  // namespace mrt
