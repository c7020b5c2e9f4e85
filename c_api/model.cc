#include "c_api/handles.h"
#include "cc/ir/printer.h"
#include "cc/runtime/inspect.h"
#include "cc/runtime/parts.h"

namespace mrt::c_api {
namespace {

// Also sets the name. A damaged file still gets its events, with no extra files in them.
Value DescribeLoad(const mrt_source& source, const Limits& limits, std::string& name) {
  std::map<std::string, Bytes> extra_files;
  Guard([&] { extra_files = ReadExtraFiles(source.bytes, limits); });
  const auto named = extra_files.find("model_name");
  name = named == extra_files.end() ? source.path : std::string(named->second.view());
  return MakeRecord({{"name", name},
                     {"size", source.bytes.size()},
                     {"extra_files", DescribeExtraFiles(extra_files)}});
}

mrt_model* Load(const mrt_source& source, const mrt_options& options) {
  auto handle = std::make_unique<mrt_model>();
  handle->observer = options.observer;
  options.observer.Watch(
      MRT_EVENT_LOAD_STARTED,
      [&] { return DescribeLoad(source, options.load.limits, handle->name); },
      [&] {
        handle->model = std::make_shared<Model>(
            options.copy ? Bytes::CopyOf(source.bytes.view()) : source.bytes, options.load);
      });
  return handle.release();
}

}  // namespace

extern "C" {

mrt_status mrt_model_load(const mrt_source* source, const mrt_options* options, mrt_model** model) {
  return Create(model, [&] {
    mrt_model* loaded = nullptr;
    WithOptions(options, [&](const mrt_options& chosen) { loaded = Load(Open(source), chosen); });
    return loaded;
  });
}

void mrt_model_release(mrt_model* model) { Release(model); }

mrt_status mrt_model_method_count(const mrt_model* model, size_t* count) {
  return Guard([&] { *Need(count) = Open(model).model->method_names().size(); });
}

mrt_status mrt_model_method_name(const mrt_model* model, size_t index, const char** name) {
  return Guard([&] {
    const std::vector<std::string>& names = Open(model).model->method_names();
    MRT_CHECK(index < names.size(), "the model has no method number ", index);
    *Need(name) = names[index].c_str();
  });
}

mrt_status mrt_model_describe_method(const mrt_model* model, const char* method,
                                     mrt_value** description) {
  return CreateValue(description, [&] {
    return DescribeMethod(Open(model).model->MethodAsWritten(Need(method)));
  });
}

mrt_status mrt_model_print_method(const mrt_model* model, const char* method, mrt_value** text) {
  return CreateValue(text, [&] {
    Model& loaded = *Open(model).model;
    const auto remark = [&](const ir::Node& node) {
      const auto name_layers = LinkedParts().name_layers;
      return name_layers ? name_layers(loaded, node) : "";
    };
    return Printable(ir::Print(loaded.MethodCode(Need(method)).function, remark));
  });
}

mrt_status mrt_model_weights(const mrt_model* model, mrt_value** weights) {
  return CreateValue(
      weights, [&] { return RequirePart(&Parts::list_weights, "inspect")(*Open(model).model); });
}

mrt_status mrt_model_extra_file(const mrt_model* model, const char* name, const void** data,
                                size_t* size) {
  return Guard([&] {
    const std::map<std::string, Bytes>& files = Open(model).model->facts().extra_files;
    const auto found = files.find(Need(name));
    MRT_REQUIRE(found != files.end(), kNotFound, "the model has no extra file named ", name);
    *Need(data) = found->second.data();
    *Need(size) = found->second.size();
  });
}

mrt_status mrt_model_metadata(const mrt_model* model, mrt_value** metadata) {
  return CreateValue(metadata, [&] { return DescribeMetadata(Open(model).model->facts()); });
}

mrt_status mrt_model_has_state(const mrt_model* model, bool* has_state) {
  return Guard([&] { *Need(has_state) = Open(model).model->has_state(); });
}

mrt_status mrt_model_warnings(const mrt_model* model, mrt_value** warnings) {
  return CreateValue(warnings, [&] {
    const std::vector<std::string>& lines = Open(model).model->facts().warnings;
    return Value::NewList({lines.begin(), lines.end()});
  });
}

mrt_status mrt_inspect(const mrt_source* source, const mrt_options* options,
                       mrt_value** description) {
  return CreateValue(description, [&] {
    auto& inspect = RequirePart(&Parts::inspect, "inspect");
    Value found;
    WithOptions(options, [&](const mrt_options& chosen) {
      found = inspect(Open(source).bytes, chosen.load);
    });
    return found;
  });
}

mrt_status mrt_compare_runs(const mrt_value* reference, const mrt_value* candidate,
                            double tolerance, mrt_value** report) {
  return CreateValue(report, [&] {
    return RequirePart(&Parts::compare_runs, "inspect")(Open(reference).value,
                                                        Open(candidate).value, tolerance);
  });
}

}  // extern "C"
}  // namespace mrt::c_api
