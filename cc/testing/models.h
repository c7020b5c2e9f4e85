// Models for tests: from the files in testdata/models, or from source text.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cc/convert/convert.h"
#include "cc/runtime/session.h"
#include "cc/testing/operators.h"

namespace mrt {

Bytes ReadFixture(const std::string& name);
Value LoadFixtureValue(const std::string& name);
std::shared_ptr<Model> LoadFixture(const std::string& name, const LoadOptions& options = {});

// `source` is the file __torch__.py, and defines the module M. The attributes are copied.
using Attributes = std::vector<std::pair<std::string, Value>>;
std::shared_ptr<Model> LoadSource(const std::string& source, const Attributes& attributes = {},
                                  const LoadOptions& options = {});

// The model as a .mrt file, and that file loaded.
Bytes Converted(Model& model, const ConvertOptions& options = {});
std::shared_ptr<Model> Reloaded(const std::shared_ptr<Model>& model);

Value CallMethod(Session& session, std::string_view method, const std::vector<Value>& arguments);

// In a new session.
Value Forward(const std::shared_ptr<Model>& model, const std::vector<Value>& arguments);

}  // namespace mrt
