#include "cc/formats/megengine/decoder.h"

#include "cc/base/arithmetic.h"
#include "cc/formats/megengine/verified.h"
#include "cc/formats/stored/stored_tensor.h"

namespace mrt::megengine {
namespace {

constexpr size_t kMostUnknownOperators = 100;

bool HoldsTensors(Kind kind) {
  return kind == Kind::kInput || kind == Kind::kConstant || kind == Kind::kWeight;
}

ElementType TypeFrom(const wire::DataType* stored) {
  wire::DataTypeT type;
  if (stored) stored->UnPackTo(&type);
  return ElementType::From(type);
}

// What the two versions share. `Format` is one of the classes below, which says how they differ.
template <typename Format>
class Decoder {
 public:
  template <typename Model>
  void Decode(const Verified<Model>& model) {
    MRT_CHECK_FILE(SizeOf(model->operators()) > 0 && SizeOf(model->outputs()) > 0,
                   "the graph has no operators or no outputs");
    if (const auto* metadata = model->metadata()) {
      graph_.user_info = Copy(TextOf(metadata->user_info()));
      graph_.optimize_options = metadata->optimize_options();
    }
    for (const auto* stored : *model->operators()) NoteIfUnknown(*stored);
    for (const auto* stored : *model->operators()) {
      const OperatorType* type = Find(*stored);
      if (!graph_.unknown_operators.empty() && (!type || type->kind != Kind::kInput)) continue;
      try {
        AddOperator(*stored, *type);
      } catch (Error& error) {
        error.AddContext(Concat("in ", type->name(), " ", TextOf(stored->name())));
        throw;
      }
    }
    if (!graph_.unknown_operators.empty()) return;
    for (const auto* output : *model->outputs()) {
      graph_.outputs.push_back(Variable(output->variable()));
      Charge(graph_.variable_names[graph_.outputs.back()].size());
    }
  }

 protected:
  // Many tables may point to one long string or vector, which would be copied for each.
  void Charge(int64_t bytes) {
    MRT_REQUIRE((allowance_ -= bytes) >= 0, kLimitExceeded,
                "the graph repeats its own parts far more often than any real one");
  }

  std::string Copy(std::string_view text) {
    Charge(std::ssize(text));
    return std::string(text);
  }

  VariableId Variable(uint32_t number) const {
    MRT_CHECK_FILE(number < variables_.size(), "variable ", number, " is used before it is made");
    return variables_[number];
  }

  Graph& graph_;
  VariableIds variables_;  // By their numbers in the file.

 private:
  friend Format;

  Decoder(Graph& graph, size_t file_size) : graph_(graph), allowance_(int64_t{64} * file_size) {}

  Format& format() { return static_cast<Format&>(*this); }

  const OperatorType* Find(const auto& stored) {
    const std::pair key(stored.type_id(), Format::VersionOf(stored));
    const auto [found, is_new] = types_.try_emplace(key);
    if (is_new) found->second = FindType(key.first, key.second);
    return found->second;
  }

  void NoteIfUnknown(const auto& stored) {
    if (Find(stored)) return;
    std::string name = stored.type_id() == PlugInId() && SizeOf(stored.blobs()) > 0
                           ? Copy(TextOf(stored.blobs()->Get(0)))
                           : Copy(Format::TypeNameOf(stored));
    if (name.empty()) name = NameOfId(stored.type_id());
    graph_.unknown_operators.insert(
        Concat(name, " (version ", Format::ShownVersionOf(stored), ")"));
    if (graph_.unknown_operators.size() == kMostUnknownOperators) graph_.RequireKnownOperators();
  }

  void AddOperator(const auto& stored, const OperatorType& type) {
    Step step{.kind = type.kind, .name = Copy(TextOf(stored.name()))};
    const uint32_t count = SizeOf(stored.inputs());
    MRT_CHECK_FILE(count >= type.least_inputs && count <= type.most_inputs, "it cannot have ",
                   count, " inputs");
    Charge(int64_t{16} * count);
    for (uint32_t i = 0; i < count; ++i) step.inputs.push_back(Variable(stored.inputs()->Get(i)));
    if (stored.output_type()) step.output_type = TypeFrom(stored.output_type());
    if (type.parameters != wire::Parameters::NONE) ReadParameters(stored, type, step);

    const size_t first = variables_.size();
    HoldsTensors(type.kind) ? AddTensors(stored, type, step) : AddStep(std::move(step));
    format().NameOutputs(stored, first);
  }

  void ReadParameters(const auto& stored, const OperatorType& type, Step& step) {
    MRT_CHECK_FILE(stored.parameters_type() == type.parameters && stored.parameters(),
                   "it lacks its parameters");
    const auto* shuffle = stored.parameters_as_Dimshuffle();
    const auto* changes = stored.parameters_as_AxisChanges();
    const auto* items = stored.parameters_as_IndexItems();
    const uint32_t axes = shuffle   ? std::max(SizeOf(shuffle->pattern()), shuffle->rank())
                          : changes ? SizeOf(changes->changes()) / 2
                          : items   ? SizeOf(items->items())
                                    : 0;
    MRT_CHECK_FILE(axes <= kMostAxes, "it names ", axes, " axes");
    step.parameters.value =
        wire::ParametersUnion::UnPack(stored.parameters(), type.parameters, nullptr);
    step.parameters.type = type.parameters;
  }

  void AddStep(Step step) {
    Charge(sizeof step);
    const size_t count = OutputCount(step);
    for (size_t i = 0; i < count; ++i) {
      step.outputs.push_back(graph_.NewVariable());
      const bool is_reserve = step.kind == Kind::kBatchNorm && i == count - 2;
      if (!is_reserve || format().HasNormReserve()) variables_.push_back(step.outputs.back());
    }
    graph_.steps.push_back(std::move(step));
  }

  // A holder of many weights becomes a step for each.
  void AddTensors(const auto& stored, const OperatorType& type, const Step& step) {
    const uint32_t count = SizeOf(stored.tensors());
    const bool is_holder = type.name().ends_with("Holder");
    MRT_CHECK_FILE(is_holder || count == 1, "it has ", count, " tensors");
    for (uint32_t i = 0; i < count; ++i) {
      MRT_REQUIRE(Format::IsPlain(stored, type, i), kUnsupported,
                  "a weight is laid out as an image or in packed bits, for one accelerator");
      Step each{.kind = step.kind, .name = is_holder ? "" : step.name};
      each.parameters = step.parameters;
      each.tensor = ReadTensor(*stored.tensors()->Get(i), step.kind == Kind::kInput);
      AddStep(std::move(each));
    }
  }

  StoredTensor ReadTensor(const auto& stored, bool is_input) {
    StoredTensor tensor{.name = Copy(TextOf(stored.name())), .type = TypeFrom(stored.type())};
    const uint32_t rank = SizeOf(stored.shape());
    MRT_CHECK_FILE(rank <= kMostAxes, "a tensor has ", rank, " dimensions");
    for (uint32_t i = 0; i < rank; ++i) tensor.shape.push_back(stored.shape()->Get(i));
    const Bytes data = format().DataOf(stored);
    if (is_input && data.size() == 0) return tensor;

    if (rank == 0) tensor.shape = {data.size() == 0 ? 0 : 1};
    const DType dtype = tensor.type.stored;
    const int64_t size = CheckedMul(ElementCount(tensor.shape), ElementSize(dtype));
    MRT_CHECK_FILE(size == std::ssize(data), "a ", dtype, tensor.shape, " tensor has ", data.size(),
                   " bytes. Values that a custom dumper compressed cannot be read");
    Charge(size * 16);
    tensor.value =
        Tensor(StorageFromFile(data, dtype), dtype, tensor.shape, DenseStrides(tensor.shape));
    return tensor;
  }

  int64_t allowance_;
  std::map<std::pair<uint64_t, uint32_t>, const OperatorType*> types_;
};

// Operators of version 1 keep each tensor's format in a blob, after a holder's count.
bool HasPlainFormatBlob(const auto& stored, const OperatorType& type, uint32_t tensor) {
  if (type.name().find("WithFormat") == std::string_view::npos) return true;
  const uint32_t index = tensor + (type.name().ends_with("Holder") ? 1 : 0);
  return index >= SizeOf(stored.blobs()) ||
         ByteReader(TextOf(stored.blobs()->Get(index)), "a format").Read<int32_t>() == 0;
}

class Version1 : public Decoder<Version1> {
 public:
  Version1(File& file, size_t flatbuffer_size, const Bytes& values)
      : Decoder(file.graph, flatbuffer_size + values.size()),
        values_(values),
        has_norm_reserve_(!IsInternalVersion(file.writer_version)) {}

  static uint32_t VersionOf(const wire::OperatorV1&) { return 0; }
  static uint32_t ShownVersionOf(const wire::OperatorV1&) { return 1; }
  static std::string_view TypeNameOf(const wire::OperatorV1&) { return ""; }
  static bool IsPlain(const wire::OperatorV1& stored, const OperatorType& type, uint32_t tensor) {
    return HasPlainFormatBlob(stored, type, tensor);
  }

  bool HasNormReserve() const { return has_norm_reserve_; }

  // The values lie in the order of their tensors.
  Bytes DataOf(const wire::TensorV1& tensor) {
    if (!graph_.unknown_operators.empty()) return {};  // Their values may come first.
    MRT_CHECK_FILE(tensor.size() <= values_.size() - used_ && tensor.skipped() <= tensor.size(),
                   "a tensor lies outside the file's values");
    const size_t start = std::exchange(used_, used_ + tensor.size());
    return values_.Slice(start + tensor.skipped(), tensor.size() - tensor.skipped());
  }

  void NameOutputs(const wire::OperatorV1& stored, size_t first) {
    for (uint32_t i = 0; i < SizeOf(stored.output_names()) && first + i < variables_.size(); ++i)
      graph_.variable_names[variables_[first + i]] = Copy(TextOf(stored.output_names()->Get(i)));
  }

 private:
  Bytes values_;
  size_t used_ = 0;
  bool has_norm_reserve_;
};

class Version2 : public Decoder<Version2> {
 public:
  Version2(Graph& graph, const Verified<wire::Model>& model, size_t size)
      : Decoder(graph, size), model_(model) {}

  // No operator has version 0, which the table takes for that of another format.
  static uint32_t VersionOf(const wire::Operator& stored) {
    return stored.version() == 0 ? UINT32_MAX : stored.version();
  }
  static uint32_t ShownVersionOf(const wire::Operator& stored) { return stored.version(); }
  static std::string_view TypeNameOf(const wire::Operator& stored) {
    return TextOf(stored.type_name());
  }
  static bool IsPlain(const wire::Operator& stored, const OperatorType& type, uint32_t tensor) {
    return stored.tensors()->Get(tensor)->format_type() <= wire::TensorFormat::PlainFormat &&
           HasPlainFormatBlob(stored, type, tensor);
  }
  static bool HasNormReserve() { return true; }

  Bytes DataOf(const wire::Tensor& tensor) const { return model_.BytesOf(tensor.data()); }

  void NameOutputs(const wire::Operator& stored, size_t first) {
    if (!graph_.unknown_operators.empty()) return;
    const size_t count = variables_.size() - first;
    MRT_CHECK_FILE(!stored.outputs() || stored.outputs()->size() == count, "it lists ",
                   SizeOf(stored.outputs()), " outputs, but has ", count);
    for (size_t number = first; number < variables_.size(); ++number) {
      MRT_CHECK_FILE(!stored.outputs() || stored.outputs()->Get(number - first) == number,
                     "its outputs are not numbered in order");
      if (number >= SizeOf(model_->variables())) continue;
      graph_.variable_names[variables_[number]] =
          Copy(TextOf(model_->variables()->Get(number)->name()));
    }
  }

  void ReadAliases() {
    if (!graph_.unknown_operators.empty() || !model_->aliases()) return;
    std::map<uint32_t, VariableId> outputs;
    for (const wire::Output* output : *model_->outputs())
      outputs[output->key()] = Variable(output->variable());
    for (const wire::Alias* alias : *model_->aliases()) {
      const auto found = outputs.find(alias->key());
      MRT_CHECK_FILE(found != outputs.end(), "the alias ", TextOf(alias->name()),
                     " stands for no output");
      Charge(graph_.variable_names[found->second].size());
      graph_.aliases.push_back({Copy(TextOf(alias->name())), found->second});
    }
  }

 private:
  const Verified<wire::Model>& model_;
};

}  // namespace

void DecodeVersion1(const Bytes& flatbuffer, const Bytes& values, File& file) {
  const Verified<wire::ModelV1> model(flatbuffer, SizePrefix::kPresent, "mgb1");
  file.format_version = 1;
  file.writer_version = model->writer_version();
  Version1(file, flatbuffer.size(), values).Decode(model);
}

void DecodeVersion2(const Bytes& flatbuffer, File& file) {
  const Verified<wire::Model> model(flatbuffer, SizePrefix::kPresent, "mgv2");
  file.format_version = std::max(model->format_version(), 2U);
  file.writer_version = model->writer_version();
  Version2 decoder(file.graph, model, flatbuffer.size());
  decoder.Decode(model);
  decoder.ReadAliases();
}

}  // namespace mrt::megengine
