#include "cc/formats/megengine/writer/writer.h"

#include "files_generated.h"

namespace mrt::megengine {
namespace {

using flatbuffers::Offset;

// The first release that reads the format, so that no later one warns.
constexpr uint32_t kWriterVersion = 101000;
constexpr uint32_t kFormatVersion = 2;
constexpr size_t kDataAlignment = 64;

class Writer {
 public:
  explicit Writer(const Graph& graph) : graph_(graph), numbers_(graph.variable_names.size()) {}

  std::string_view Finish() {
    std::vector<Offset<wire::Operator>> operators;
    operators.reserve(graph_.steps.size());
    for (const Step& step : graph_.steps) operators.push_back(Add(step));
    std::vector<Offset<wire::Output>> outputs;
    outputs.reserve(graph_.outputs.size());
    for (const VariableId id : graph_.outputs)
      outputs.push_back(wire::CreateOutput(out_, numbers_[id], numbers_[id]));
    std::vector<Offset<wire::Alias>> aliases;
    aliases.reserve(graph_.aliases.size());
    for (const auto& [name, id] : graph_.aliases)
      aliases.push_back(wire::CreateAlias(out_, numbers_[id], Text(name)));
    const auto metadata =
        wire::CreateMetadata(out_, true, false, graph_.optimize_options, Text(graph_.user_info));
    const uint32_t weights = std::ranges::count(graph_.steps, Kind::kWeight, &Step::kind);
    out_.FinishSizePrefixed(
        wire::CreateModelDirect(out_, kWriterVersion, kFormatVersion, &operators, &variables_,
                                &outputs, &aliases, weights, metadata),
        "mgv2");
    return {reinterpret_cast<const char*>(out_.GetBufferPointer()), out_.GetSize()};
  }

 private:
  void Reserve(int64_t bytes) const {
    constexpr int64_t kRoomForTables = 64 << 20;
    MRT_REQUIRE(out_.GetSize() + bytes + kRoomForTables < int64_t{FLATBUFFERS_MAX_BUFFER_SIZE},
                kLimitExceeded, "a MegEngine file cannot exceed 2 GB");
  }

  Offset<flatbuffers::String> Text(std::string_view text) {
    Reserve(std::ssize(text));
    return out_.CreateSharedString(text.data(), text.size());
  }

  Offset<flatbuffers::String> Name(const std::string& name) {
    return name.empty() ? 0 : Text(name);
  }

  Offset<wire::DataType> Add(const ElementType& type) {
    const wire::DataTypeT stored = type.ToWire();
    return wire::DataType::Pack(out_, &stored);
  }

  Offset<wire::Tensor> Add(const StoredTensor& tensor) {
    Offset<flatbuffers::Vector<uint8_t>> data;
    if (tensor.value.defined()) {
      const int64_t size = tensor.value.numel() * tensor.value.element_size();
      Reserve(size);
      out_.ForceVectorAlignment(size, 1, size < int64_t{kDataAlignment} ? 4 : kDataAlignment);
      data = out_.CreateVector(reinterpret_cast<const uint8_t*>(tensor.value.bytes()), size);
    }
    const auto name = Name(tensor.name);
    const auto shape =
        out_.CreateVectorScalarCast<uint32_t>(tensor.shape.data(), tensor.shape.size());
    return wire::CreateTensor(out_, name, shape, any_device_, Add(tensor.type),
                              wire::TensorFormat::NONE, 0, data);
  }

  // Variables are numbered in the order in which they are made.
  Offset<flatbuffers::Vector<uint32_t>> Numbers(const VariableIds& ids) {
    return out_.CreateVector<uint32_t>(ids.size(), [&](size_t i) { return numbers_[ids[i]]; });
  }

  Offset<wire::Operator> Add(const Step& step) {
    for (const VariableId id : step.outputs) {
      numbers_[id] = variables_.size();
      const std::string& name = graph_.variable_names[id];
      variables_.push_back(name.empty() ? unnamed_ : wire::CreateVariable(out_, Text(name)));
    }
    const OperatorType& type = TypeOf(step.kind);
    const auto type_name = Text(type.newest_version == 1 ? type.suffixed_name : type.name());
    const auto name = Name(step.name);
    const auto parameters = step.parameters.Pack(out_);
    const auto inputs = Numbers(step.inputs), outputs = Numbers(step.outputs);
    const auto output_type = step.output_type ? Add(*step.output_type) : 0;
    const auto tensors = step.inputs.empty() ? out_.CreateVector({Add(step.tensor)}) : 0;

    wire::OperatorBuilder builder(out_);
    builder.add_type_name(type_name);
    builder.add_type_id(type.Id(type.newest_version));
    builder.add_version(type.newest_version);
    builder.add_name(name);
    builder.add_parameters_type(step.parameters.type);
    builder.add_parameters(parameters);
    builder.add_inputs(inputs);
    builder.add_outputs(outputs);
    builder.add_output_type(output_type);
    builder.add_tensors(tensors);
    return builder.Finish();
  }

  const Graph& graph_;
  flatbuffers::FlatBufferBuilder out_;
  const Offset<wire::Device> any_device_ = wire::CreateDeviceDirect(out_, "xpux:0");
  const Offset<wire::Variable> unnamed_ = wire::CreateVariableDirect(out_, "");
  std::vector<uint32_t> numbers_;
  std::vector<Offset<wire::Variable>> variables_;
};

}  // namespace

void Write(const Graph& graph, ByteSink sink) { sink(Writer(graph).Finish()); }

}  // namespace mrt::megengine
