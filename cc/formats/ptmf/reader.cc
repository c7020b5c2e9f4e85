#include "cc/formats/ptmf/reader.h"

#include <bit>
#include <cstring>

#include "cc/formats/bytecode/program.h"
#include "cc/formats/stored/stored_tensor.h"
#include "ptmf_generated.h"

namespace mrt::ptmf {
namespace {

template <typename T>
using Vector = flatbuffers::Vector<T>;

// The structural verifier lets any field be absent.
template <typename T>
const T& Need(const T* field) {
  MRT_CHECK(field, "a required field is absent");
  return *field;
}

template <typename T>
auto At(const Vector<T>* vector, uint32_t index) {
  MRT_CHECK(vector && index < vector->size(), "index ", index, " is outside its table");
  return vector->Get(index);
}

template <typename T>
T As(const wire::Wide& bits) {
  return std::bit_cast<T>(uint64_t{bits.high()} << 32 | bits.low());
}

Bytes Verified(const Bytes& original) {
  MRT_REQUIRE(original.size() < FLATBUFFERS_MAX_BUFFER_SIZE, kLimitExceeded,
              "a flatbuffer cannot exceed 2 GB");
  // Generated accessors load their fields in place, so they need them aligned.
  const bool aligned = reinterpret_cast<uintptr_t>(original.data()) % alignof(int32_t) == 0;
  Bytes file = aligned ? original : Bytes::CopyOf(original.view());
  flatbuffers::Verifier::Options options;
  options.max_tables = file.size() / sizeof(flatbuffers::soffset_t);
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(file.data()), file.size(),
                                 options);
  MRT_CHECK_FILE(wire::VerifyFileBuffer(verifier),
                 "the flatbuffer is damaged or cut short. Copy or download it again");
  return file;
}

class Reader {
 public:
  explicit Reader(const Bytes& file)
      : bytes_(Verified(file)),
        file_(*wire::GetFile(bytes_.data())),
        copy_allowance_(int64_t{32} * std::ssize(bytes_)) {}

  ir::FileFacts ReadFacts() {
    // A file says 1 if none of its operators has an upgrader, and never means PyTorch 1.0's.
    constexpr int64_t kOldestMeant = 2;
    return {.format = "PyTorch Mobile bytecode (flatbuffer)",
            .operator_version = std::max<int64_t>(file_.operator_version(), kOldestMeant),
            .extra_files = ReadFiles(file_.extra_files())};
  }

  // Returns whether the bytecode is usable.
  bool ReadInto(bytecode::Program& program) {
    bytecode::CheckVersion(file_.bytecode_version());
    const uint32_t count = file_.bytecode_value_count();
    ReadValues(count == 0 ? Need(file_.values()).size() : count, program.recipe);
    program.facts = ReadFacts();
    program.facts.bytecode_version = file_.bytecode_version();
    for (uint32_t i = 0; i < values_.size(); ++i) {
      const wire::Function* function = At(file_.values(), i)->content_as_Function();
      if (!function) continue;
      bytecode::Code code = ReadCode(*function);
      for (const bytecode::Instruction& instruction : code.instructions) {
        if (instruction.opcode == bytecode::Opcode::kCall && file_.sources()) return false;
      }
      program.Add(std::move(code));
    }
    return true;
  }

  void ReadInto(Sources& sources) {
    sources.files = ReadFiles(file_.sources());
    MRT_REQUIRE(!sources.files.empty(), kUnsupported, "this flatbuffer holds no source");
    ReadValues(Need(file_.values()).size(), sources.recipe);
    sources.facts = ReadFacts();
    sources.facts.format = "TorchScript source (flatbuffer)";
    sources.constants = Referred(file_.source_constant_refs());
  }

 private:
  // Many tables may point at one vector or string, and each gets its own copy here.
  void Charge(size_t size) {
    copy_allowance_ -= static_cast<int64_t>(size);
    MRT_CHECK(copy_allowance_ >= 0, "it describes far more data than it holds");
  }

  std::string Text(const flatbuffers::String* text) {
    if (!text) return "";
    Charge(text->size());
    return text->str();
  }

  // An absent vector is an empty one.
  template <typename T, typename Convert>
  auto Map(const Vector<T>* vector, const Convert& convert) {
    std::vector<decltype(convert(vector->Get(0)))> items;
    if (!vector) return items;
    Charge(vector->size());
    items.reserve(vector->size());
    for (uint32_t i = 0; i < vector->size(); ++i) {
      if constexpr (std::is_arithmetic_v<T>) {
        T number;  // The verifier does not check the alignment of a vector's items.
        std::memcpy(&number, vector->Data() + i * sizeof number, sizeof number);
        items.push_back(convert(number));
      } else {
        items.push_back(convert(vector->Get(i)));
      }
    }
    return items;
  }

  Bytes SliceOf(const void* start, size_t size) const {
    return bytes_.Slice(static_cast<const char*>(start) - bytes_.data(), size);
  }

  std::map<std::string, Bytes> ReadFiles(
      const Vector<flatbuffers::Offset<wire::NamedFile>>* files) {
    const auto named = Map(files, [&](const wire::NamedFile* file) {
      return std::pair(Text(file->name()),
                       SliceOf(Need(file->contents()).data(), file->contents()->size()));
    });
    return {named.begin(), named.end()};
  }

  const Value& Referred(uint32_t ref) {
    MRT_CHECK(ref < values_.size(), "value ", ref, " is used before it is defined");
    depth_ = std::max(depth_, depths_[ref] + 1);
    return values_[ref];
  }

  std::vector<Value> Referred(const Vector<uint32_t>* refs) {
    return Map(refs, [&](uint32_t ref) { return Referred(ref); });
  }

  TypeRef Annotation(const flatbuffers::String* text) {
    return text ? Type::Parse(Text(text)) : nullptr;
  }

  Dims ReadDims(const Vector<int32_t>* numbers) {
    const std::vector<int32_t> items = Map(numbers, [](int32_t number) { return number; });
    return {items.begin(), items.end()};
  }

  Ref<const Quantizer> ReadQuantizer(const wire::Quantization& quantization) {
    if (quantization.scheme() == Quantizer::kPerTensor) {
      return Quantizer::PerTensor(quantization.scale() ? As<double>(*quantization.scale()) : 0,
                                  quantization.zero_point());
    }
    const Tensor scales = ReadTensor(Need(quantization.scales()));
    Charge(scales.numel());
    return PerChannelQuantizer(scales, ReadTensor(Need(quantization.zero_points())),
                               quantization.axis());
  }

  Tensor ReadTensor(const wire::Tensor& tensor) {
    constexpr int kQUInt4x2 = 16;
    const bool nibbles = tensor.dtype() == kQUInt4x2;
    const DType dtype = nibbles ? DType::kQUInt8 : DTypeFromNumber(tensor.dtype());
    Ref<Storage>& storage = storages_[{tensor.storage_index(), tensor.dtype()}];
    if (!storage) {
      const Vector<uint8_t>& data = Need(At(file_.storages(), tensor.storage_index())->bytes());
      Charge(data.size());
      storage = StorageFromFile(SliceOf(data.data(), data.size()), dtype);
      if (nibbles) storage = SpreadNibbles(*storage);
    }
    return {storage,
            dtype,
            ReadDims(tensor.sizes()),
            ReadDims(tensor.strides()),
            tensor.offset(),
            IsQuantized(dtype) ? ReadQuantizer(Need(tensor.quantization())) : nullptr};
  }

  static Value Zip(const std::vector<Value>& keys, const std::vector<Value>& values, TypeRef type) {
    MRT_CHECK(keys.size() == values.size(), keys.size(), " names go with ", values.size(),
              " values");
    Ref<Dict> dict = Make<Dict>(std::move(type));
    for (size_t i = 0; i < keys.size(); ++i) dict->Set(keys[i], values[i]);
    return dict;
  }

  Value ReadObject(const wire::Object& object, ir::Recipe& recipe) {
    const wire::Class& type = *At(file_.classes(), object.class_index());
    const auto name = [&](const flatbuffers::String* text) { return Value(Text(text)); };
    Value state = type.kind() == wire::ClassKind::Slots
                      ? Zip(Map(type.slot_names(), name), Referred(object.slot_refs()), nullptr)
                      : Referred(object.state_ref());
    recipe.steps.push_back({Make<Object>(Type::Named(Text(type.name()))), std::move(state)});
    return recipe.steps.back().object;
  }

  template <typename As, typename T>
  Value ReadNumbers(const Vector<T>* numbers, std::string_view annotation) {
    return Value::NewList(Map(numbers, [](T number) { return Value(static_cast<As>(number)); }),
                          Type::Parse(annotation));
  }

  Value ReadValue(const wire::Entry& entry, ir::Recipe& recipe) {
    using enum wire::Content;
    switch (entry.content_type()) {
      case NONE:
      case Function:
        return {};
      case Int:
        return As<int64_t>(Need(entry.content_as_Int()).value());
      case Bool:
        return Need(entry.content_as_Bool()).value() != 0;
      case Float:
        return As<double>(Need(entry.content_as_Float()).value());
      case Complex:
        return ComplexNumber{As<double>(Need(entry.content_as_Complex()).real()),
                             As<double>(Need(entry.content_as_Complex()).imag())};
      case Tensor:
        return ReadTensor(Need(entry.content_as_Tensor()));
      case Text:
        return this->Text(Need(entry.content_as_Text()).text());
      case Device:
        return Value::NewDevice(this->Text(Need(entry.content_as_Device()).name()));
      case Ints:
        return ReadNumbers<int64_t>(Need(entry.content_as_Ints()).items(), "List[int]");
      case Floats:
        return ReadNumbers<double>(Need(entry.content_as_Floats()).items(), "List[float]");
      case Bools:
        return ReadNumbers<bool>(Need(entry.content_as_Bools()).items(), "List[bool]");
      case Tuple:
        return Value::NewTuple(Referred(Need(entry.content_as_Tuple()).item_refs()));
      case Object:
        return ReadObject(Need(entry.content_as_Object()), recipe);
      case List: {
        const wire::List& list = Need(entry.content_as_List());
        return Value::NewList(Referred(list.item_refs()), Annotation(list.annotation()));
      }
      case Dict: {
        const wire::Dict& dict = Need(entry.content_as_Dict());
        return Zip(Referred(dict.key_refs()), Referred(dict.value_refs()),
                   Annotation(dict.annotation()));
      }
      case EnumMember: {
        const wire::EnumMember& member = Need(entry.content_as_EnumMember());
        return Value::NewEnum(Type::Named(this->Text(member.class_name())),
                              Referred(member.value_ref()));
      }
    }
    Fail(ErrorCode::kUnsupported, "the flatbuffer holds a value of the unknown kind ",
         static_cast<int>(entry.content_type()));
  }

  void ReadValues(uint32_t count, ir::Recipe& recipe) {
    for (uint32_t i = 0; i < count; ++i) {
      depth_ = 0;
      values_.push_back(ReadValue(*At(file_.values(), i), recipe));
      CheckNesting(depth_, "a value");
      depths_.push_back(depth_);
    }
    recipe.root = Referred(file_.root_ref());
  }

  bytecode::Code ReadCode(const wire::Function& function) {
    bytecode::Code code{.name = Text(function.name()),
                        .constants = Referred(function.constant_refs())};
    code.instructions = Map(function.instructions(), [](const wire::Instruction* instruction) {
      return bytecode::Instruction{static_cast<bytecode::Opcode>(instruction->opcode()),
                                   instruction->x(), instruction->n()};
    });
    code.operators = Map(function.operators(), [&](const wire::Operator* op) {
      const std::string overload = Text(op->overload());
      return ir::OperatorUse{Concat(Text(op->name()), overload.empty() ? "" : ".", overload),
                             op->argument_count()};
    });
    code.types = Map(function.annotations(),
                     [&](const flatbuffers::String* text) { return Annotation(text); });
    if (const wire::Signature* signature = function.signature()) {
      code.parameters = Map(signature->parameters(), [&](const wire::Parameter* parameter) {
        return Parameter{Text(parameter->name()), Annotation(&Need(parameter->annotation())),
                         Referred(parameter->default_ref())};
      });
      code.result_type = Annotation(At(signature->results(), 0)->annotation());
    }
    return code;
  }

  Bytes bytes_;
  const wire::File& file_;
  int64_t copy_allowance_;
  std::vector<Value> values_;
  std::vector<int> depths_;
  int depth_ = 0;                                              // Of the value that is being read.
  std::map<std::pair<uint32_t, int>, Ref<Storage>> storages_;  // By index and dtype.
};

}  // namespace

bool LooksLikePtmf(std::string_view file) {
  return file.size() >= 8 && file.substr(4, 4) == "PTMF";
}

ir::FileFacts ReadFacts(const Bytes& file) { return Reader(file).ReadFacts(); }

std::unique_ptr<ir::Program> ReadBytecode(const Bytes& file, OperatorSet& operators) {
  auto program = std::make_unique<bytecode::Program>(operators);
  BlameFile("the flatbuffer", [&] {
    if (!Reader(file).ReadInto(*program)) program = nullptr;
  });
  return program;
}

Sources ReadSources(const Bytes& file) {
  Sources sources;
  BlameFile("the flatbuffer", [&] { Reader(file).ReadInto(sources); });
  return sources;
}

}  // namespace mrt::ptmf
