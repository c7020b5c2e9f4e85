#include <algorithm>

#include "cc/convert/convert.h"
#include "cc/formats/megengine/reader.h"
#include "cc/formats/zip/reader.h"
#include "cc/formats/zip/writer.h"
#include "cc/fuzz/bounds.h"
#include "cc/fuzz/target.h"
#include "cc/ops/copy/copy.h"
#include "cc/runtime/inspect.h"
#include "cc/runtime/session.h"

namespace mrt::fuzz {
namespace {

Tensor Ones(const Dims& sizes, DType dtype = DType::kFloat32) {
  Context context(1, kMemory);
  Tensor tensor = context.Empty(dtype, sizes);
  ops::Fill(context, tensor, 1);
  return tensor;
}

// A MegEngine graph says what it takes.
std::vector<Value> DeclaredInputs(const Value& graph) {
  const auto field = [](const Value& record, const char* name) {
    const Value* value = record.AsDict().Find(name);
    return value ? *value : Value();
  };
  std::vector<Value> inputs;
  const Value declared = field(graph, "inputs");
  for (const Value& input : declared.AsSequence()) {
    const bool is_integral = field(input, "dtype").AsString() == "int32";
    inputs.emplace_back(
        Ones(field(input, "shape").AsInts(), is_integral ? DType::kInt32 : DType::kFloat32));
  }
  return inputs;
}

Value ArgumentFor(const Type& type, const Dims& sizes) {
  switch (type.kind) {
    case Type::kInt:
      return 3;
    case Type::kFloat:
      return 0.5;
    case Type::kBool:
      return true;
    case Type::kString:
      return "a";
    default:
      return Ones(sizes);
  }
}

// An error ends one step and not the others, unless it is a fault in mrt.
void Attempt(FunctionRef<void()> step) {
  try {
    step();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kInternal) throw;
  }
}

void CallMethods(const std::shared_ptr<Model>& model) {
  constexpr size_t kMostMethods = 16;
  const std::vector<std::string>& names = model->method_names();
  Session session(model, 1);
  session.timeout = kTimeout;
  Attempt([&] { session.Call("forward", DeclaredInputs(model->facts().graph)); });
  Attempt([&] {
    const Value samples = session.Call("get_all_bundled_inputs", {});
    session.Call("forward", samples.ItemAt(0).AsSequence());
  });
  for (const std::string& name : std::span(names).first(std::min(names.size(), kMostMethods))) {
    // What the fixtures take.
    for (const Dims& sizes : {Dims{1, 3, 8, 8}, Dims{2, 2}, Dims{2}}) {
      Attempt([&] {
        std::vector<Value> arguments;
        for (const Parameter& parameter :
             std::span(model->MethodAsWritten(name).parameters).subspan(1)) {
          if (!parameter.default_value) arguments.push_back(ArgumentFor(*parameter.type, sizes));
        }
        session.Call(name, arguments);
      });
    }
  }
}

// The size picks the options, so that an input is a whole file and nothing else.
void RunModel(std::string_view file, bool prefer_source) {
  const Bytes bytes = Bytes::CopyOf(file);
  LoadOptions options{.limits = TightLimits(),
                      .operator_check = OperatorCheck::kWhenReached,
                      .prefer_source = prefer_source};
  options.passes.Set("all", file.size() % 8 != 1);
  if (file.size() % 8 == 2) Attempt([&] { Inspect(bytes, options); });
  if (file.size() % 8 == 4 && megengine::LooksLikeMegEngine(file))
    Attempt([&] { Convert(bytes, options, {.format = ModelFormat::kMegEngine}, "/dev/null"); });
  const auto model = std::make_shared<Model>(bytes, options);
  CallMethods(model);
  if (file.size() % 8 == 3)
    WriteMrt(*model, {.weights = static_cast<WeightKind>(file.size() / 8 % 4)},
             [](std::string_view) {});
}

}  // namespace

void RunModelFile(std::string_view input) {
  RunModel(input, input.size() % 4 == 3 && input.find("PTMF") == 4);
}

// A zip's checksums would hide its records from mutation, so this writes the archive anew.
void RunWithRecord(std::string_view input) {
  const auto [heading, contents] = SplitHeading(input);
  const std::string path(heading.substr(0, heading.find(' ')));
  MRT_CHECK(path.starts_with("testdata/") && path.size() < heading.size(),
            "the heading is damaged");
  const std::string_view replaced = heading.substr(path.size() + 1);

  const zip::Reader original(MapFile(path), INT32_MAX);
  std::string file;
  const auto append = [&](std::string_view bytes) { file += bytes; };
  zip::Writer writer(append);
  for (const auto& record : original.records()) {
    writer.Add(record.first, record.first == replaced
                                 ? contents
                                 : original.Read(record, zip::Reader::kUnchecked).view());
  }
  writer.Finish();
  file.append(contents.size() % 8, '\0');
  RunModel(file, replaced.ends_with(".py"));
}

}  // namespace mrt::fuzz
