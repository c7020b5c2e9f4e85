// Loading and calling models. Either loader reads every format that mrt does.
#pragma once

#include <fstream>
#include <istream>

#include "mrt/libtorch/containers.h"
#include "mrt/libtorch/runner.h"

namespace torch {
namespace jit {
inline namespace on_mrt {

using c10::IValue;
using Stack = std::vector<IValue>;
using ExtraFilesMap = std::unordered_map<std::string, std::string>;

class Method {
 public:
  Method(std::shared_ptr<mrt_libtorch::Runner> runner, std::string name)
      : runner_(std::move(runner)), name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  IValue operator()(const Stack& arguments) const {
    std::vector<mrt_libtorch::Value> handles;
    for (const IValue& argument : arguments) handles.push_back(argument.mrt_handle());
    return IValue::FromMrt(runner_->Call(name_, handles));
  }

  // Replaces the arguments with the result.
  void run(Stack& stack) const { stack = Stack(1, (*this)(stack)); }

 private:
  std::shared_ptr<mrt_libtorch::Runner> runner_;
  std::string name_;
};

// Copies share the model and its state.
class Module {
 public:
  Module() = default;

  // Fills in the extra files that the map's keys name.
  Module(mrt_libtorch::Source source, ExtraFilesMap& extra_files)
      : runner_(std::make_shared<mrt_libtorch::Runner>(std::move(source))) {
    for (auto& file : extra_files) {
      const void* data = nullptr;
      size_t size = 0;
      if (mrt_model_extra_file(runner_->model().get(), file.first.c_str(), &data, &size) == MRT_OK)
        file.second.assign(static_cast<const char*>(data), size);
    }
  }

  IValue forward(const Stack& arguments) const { return Method(runner(), "forward")(arguments); }
  IValue operator()(const Stack& arguments) const { return forward(arguments); }

  template <typename... Arguments>
  IValue run_method(const std::string& name, const Arguments&... arguments) const {
    return get_method(name)({IValue(arguments)...});
  }

  std::vector<Method> get_methods() const {
    const auto model = runner()->model();
    std::vector<Method> methods;
    for (size_t i = 0; i < mrt_libtorch::Get(mrt_model_method_count, model); ++i) {
      const char* name = nullptr;
      mrt_libtorch::Check(mrt_model_method_name(model.get(), i, &name));
      methods.emplace_back(runner_, name);
    }
    return methods;
  }

  optional<Method> find_method(const std::string& name) const {
    for (const Method& method : get_methods()) {
      if (method.name() == name) return method;
    }
    return nullopt;
  }

  Method get_method(const std::string& name) const {
    const optional<Method> method = find_method(name);
    TORCH_CHECK(method, "Method '", name, "' is not defined.");
    return *method;
  }

  // A name may have dots, and a value is copied.
  bool hasattr(const std::string& name) const { return runner()->Attribute(name) != nullptr; }
  IValue attr(const std::string& name) const {
    const mrt_libtorch::Value value = runner()->Attribute(name);
    TORCH_CHECK(value, "the model has no attribute named ", name);
    return IValue::FromMrt(value);
  }
  IValue attr(const std::string& name, const IValue& otherwise) const {
    return hasattr(name) ? attr(name) : otherwise;
  }
  void setattr(const std::string& name, const IValue& value) {
    runner()->Assign(name, value.mrt_handle());
  }

  void eval() { runner()->Eval(); }
  bool is_training() const { return runner()->IsTraining(); }
  void train(bool on = true) {
    TORCH_CHECK(!on || is_training(), "mrt cannot put a model back into training mode");
    if (!on) eval();
  }
  void to(Device) {}

 private:
  const std::shared_ptr<mrt_libtorch::Runner>& runner() const {
    TORCH_CHECK(runner_, "no model has been loaded into this module");
    return runner_;
  }

  std::shared_ptr<mrt_libtorch::Runner> runner_;
};

inline Module load(std::istream& stream, const optional<Device>&, ExtraFilesMap& extra_files) {
  stream.clear();
  const std::streamoff length = stream.seekg(0, std::ios::end).tellg();
  stream.seekg(0).clear();
  const mrt_read_callback read = [](void* from, void* buffer, size_t capacity, size_t* size) {
    std::istream& input = *static_cast<std::istream*>(from);
    *size =
        input.rdbuf()->sgetn(static_cast<char*>(buffer), static_cast<std::streamsize>(capacity));
    return MRT_OK;
  };
  const auto size_hint = static_cast<size_t>(std::max<std::streamoff>(length, 0));
  return {mrt_libtorch::Own(mrt_source_release, mrt_source_read, read, &stream, size_hint),
          extra_files};
}

inline Module load(const std::string& path, const optional<Device>& device,
                   ExtraFilesMap& extra_files) {
  const auto mapped = mrt_libtorch::Own(mrt_source_release, mrt_source_open_path, path.c_str());
#ifdef __APPLE__
  return (void)device, Module(mapped, extra_files);
#else
  // Android apps copy an asset over the same file again, which the mapping would not survive.
  std::ifstream file(path, std::ios::binary);
  return load(file, device, extra_files);
#endif
}

template <typename From>
Module load(From&& from, const optional<Device>& device = nullopt) {
  ExtraFilesMap none;
  return load(from, device, none);
}

template <typename From>
Module _load_for_mobile(From&& from, const optional<Device>& device, ExtraFilesMap& extra_files) {
  return load(from, device, extra_files);
}

template <typename From>
Module _load_for_mobile(From&& from, const optional<Device>& device = nullopt) {
  return load(from, device);
}

}  // namespace on_mrt

namespace mobile {
using jit::Method;
using jit::Module;
}  // namespace mobile

namespace script {
using jit::ExtraFilesMap;
using jit::Method;
using jit::Module;
}  // namespace script

}  // namespace jit
}  // namespace torch
