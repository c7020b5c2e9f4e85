#include "cc/formats/native/table_reader.h"

#include <algorithm>

#include "cc/base/interrupt.h"
#include "cc/base/limits.h"
#include "cc/formats/stored/stored_tensor.h"
#include "cc/ops/storable.h"

namespace mrt::native {

TableReader::TableReader(const wire::Program& program, size_t program_size, Bytes weights,
                         OperatorSet& operators, ir::Recipe& recipe)
    : program_(program),
      weights_(std::move(weights)),
      allowance_((1 << 20) + 64 * uint64_t{program_size}) {
  for (const wire::Operator* op : Items(program.operators()))
    operators_.push_back(ReadOperator(*op, operators));
  for (const wire::Type* type : Items(program.types())) types_.push_back(ReadType(*type));

  // Equal storages share their bytes, so each range is checked, or copied into alignment, only
  // once.
  std::map<std::tuple<uint64_t, uint64_t, DType>, Ref<Storage>> prepared;
  uint64_t prepared_bytes = 0;
  for (const wire::Storage* stored : Items(program.storages())) {
    const wire::Range& range = *stored->range();
    const DType dtype = DTypeFromNumber(stored->dtype());
    Ref<Storage>& first = prepared[{range.offset(), range.size(), dtype}];
    if (!first) {
      const Bytes bytes = BytesAt(range);
      prepared_bytes += bytes.size();
      MRT_CHECK_FILE(prepared_bytes / kDTypeCount <= weights_.size(), "its storages overlap");
      storages_.push_back(first = StorageFromFile(bytes, dtype));
    } else {
      storages_.push_back(Storage::CopyOnWrite({first->data(), static_cast<size_t>(first->size()),
                                                std::make_shared<Ref<Storage>>(first)}));
    }
    if (stored->changes()) recipe.changing.emplace_back(Tensor(storages_.back(), dtype, {0}, {1}));
  }

  for (const wire::Quantizer* quantizer : Items(program.quantizers()))
    quantizers_.push_back(ReadQuantizer(*quantizer));
  for (const wire::Value* value : Items(program.values()))
    values_.push_back(ReadValue(*value, recipe));
}

void TableReader::Spend(uint64_t amount) {
  Checkpoint();
  MRT_CHECK_FILE(amount <= allowance_, "it describes far more than its size allows");
  allowance_ -= amount;
}

std::string TableReader::TextAt(uint32_t number) {
  if (number == 0) return "";
  MRT_CHECK_FILE(program_.texts() && number <= program_.texts()->size(), "there is no text number ",
                 number);
  const flatbuffers::String& text = *program_.texts()->Get(number - 1);
  Spend(text.size());
  return text.str();
}

std::vector<std::string> TableReader::TextsAt(const flatbuffers::Vector<uint32_t>* numbers) {
  std::vector<std::string> texts;
  for (const uint32_t number : Items(numbers)) texts.push_back(TextAt(number));
  return texts;
}

Bytes TableReader::BytesAt(const wire::Range& range) const {
  return weights_.Slice(range.offset(), range.size());
}

Dims TableReader::ReadDims(const flatbuffers::Vector<int64_t>* vector) {
  Dims dims;
  for (const int64_t item : Items(vector)) dims.push_back(item);
  return dims;
}

const Operator* TableReader::ReadOperator(const wire::Operator& stored, OperatorSet& operators) {
  const std::string name = TextAt(stored.name());
  const Operator* newest = operators.Find(name, INT32_MAX);
  if (!newest) {
    Spend(uint64_t{stored.result_count()} * sizeof(Type));
    return operators.Unknown(name, stored.result_count());
  }
  const uint32_t known = VersionOf(*newest, operators);
  MRT_REQUIRE(stored.version() <= known, kUnsupported, "the file needs version ", stored.version(),
              " of the operator ", name, ", and this release of mrt has versions up to ", known);
  const Operator* op = operators.Find(name, static_cast<int>(stored.version()));
  // A selective build knows no forms of an operator that it lacks.
  if (!stored.without_write() || !op->implementation) return op;
  MRT_CHECK_FILE(op->without_write, name, " has no form that leaves its argument alone");
  return op->without_write.get();
}

TableReader::SizedType TableReader::ReadType(const wire::Type& stored) {
  MRT_CHECK_FILE(stored.kind() <= wire::TypeKind::MAX, "a type is of an unknown kind");
  const auto kind = static_cast<Type::Kind>(stored.kind());
  std::string name = TextAt(stored.name());
  uint64_t size = 1 + name.size();
  std::vector<TypeRef> elements;
  for (const uint32_t number : Items(stored.elements())) {
    const SizedType& element = At(types_, number, "type");
    MRT_CHECK_FILE(element.type, "a type lacks an argument");
    Spend(element.size);  // Printing and comparing walk a shared argument each time.
    size += element.size;
    elements.push_back(element.type);
  }
  const TypeRef checked = Type::Of(kind, elements);
  Ref<Type> type = Make<Type>();
  type->kind = kind;
  type->depth = checked->depth;
  type->elements = std::move(elements);
  type->name = std::move(name);
  type->fields = TextsAt(stored.fields());
  MRT_CHECK_FILE(
      kind == Type::kNamed || type->fields.empty() || type->fields.size() == type->elements.size(),
      "the type ", type->name, " has not one name for each field");
  return {std::move(type), size};
}

Ref<const Quantizer> TableReader::ReadQuantizer(const wire::Quantizer& stored) {
  Ref<Quantizer> quantizer = Make<Quantizer>();
  quantizer->scheme = static_cast<Quantizer::Scheme>(stored.scheme());
  MRT_CHECK_FILE(quantizer->scheme == Quantizer::kPerTensor ||
                     quantizer->scheme == Quantizer::kPerChannel ||
                     quantizer->scheme == Quantizer::kPerChannelFloatZeroPoints,
                 "quantization scheme ", stored.scheme(), " is unknown");
  quantizer->axis = stored.axis();
  for (const double scale : Items(stored.scales())) quantizer->scales.push_back(scale);
  for (const double point : Items(stored.zero_points())) quantizer->zero_points.push_back(point);
  if (!stored.zero_points()) quantizer->zero_points.resize(quantizer->scales.size());
  return quantizer;
}

Tensor TableReader::ReadTensor(const wire::Tensor& stored) {
  const Ref<Storage>& storage = At(storages_, stored.storage(), "storage");
  MRT_CHECK_FILE(storage, "a tensor has no storage");
  const DType dtype = DTypeFromNumber(stored.dtype());
  const Dims sizes = ReadDims(stored.sizes());
  ElementCount(sizes);  // Throws if strides would overflow.
  return {storage,
          dtype,
          sizes,
          stored.strides() ? ReadDims(stored.strides()) : DenseStrides(sizes),
          stored.offset(),
          IsQuantized(dtype) ? At(quantizers_, stored.quantizer(), "quantizer") : nullptr};
}

TableReader::NestedValue TableReader::ReadValue(const wire::Value& stored, ir::Recipe& recipe) {
  switch (stored.kind()) {
    case wire::ValueKind::None:
      return {};
    case wire::ValueKind::Bool:
      return {stored.integer() != 0};
    case wire::ValueKind::Int:
      return {stored.integer()};
    case wire::ValueKind::Float:
      return {stored.real().value_or(0)};
    case wire::ValueKind::Complex:
      return {ComplexNumber{stored.real().value_or(0), stored.imaginary().value_or(0)}};
    case wire::ValueKind::String:
      return {TextAt(stored.text())};
    case wire::ValueKind::Device:
      return {Value::NewDevice(TextAt(stored.text()))};
    case wire::ValueKind::Tensor:
      MRT_CHECK_FILE(stored.tensor(), "a tensor is missing");
      return {ReadTensor(*stored.tensor())};
    default:
      break;
  }
  std::vector<Value> items;
  int depth = 1;
  for (const int64_t integer : Items(stored.integers())) items.emplace_back(integer);
  for (const uint32_t number : Items(stored.items())) {
    const NestedValue& item = At(values_, number, "value");
    depth = std::max(depth, item.depth + 1);
    items.push_back(item.value);
  }
  CheckNesting(depth, "a constant");
  Value container = ReadContainer(stored, std::move(items), recipe);
  if (stored.changes()) recipe.changing.push_back(container);
  return {std::move(container), depth};
}

Value TableReader::ReadContainer(const wire::Value& stored, std::vector<Value> items,
                                 ir::Recipe& recipe) {
  const TypeRef& type = TypeAt(stored.type());
  switch (stored.kind()) {
    case wire::ValueKind::List:
      return Value::NewList(std::move(items), type);
    case wire::ValueKind::Tuple:
      return Value::NewTuple(std::move(items), type);
    case wire::ValueKind::Enum:
      MRT_CHECK_FILE(type && items.size() == 1, "an enum member needs a type and one value");
      return Value::NewEnum(type, std::move(items[0]));
    case wire::ValueKind::Dict: {
      MRT_CHECK_FILE(items.size() % 2 == 0, "a dict has a key without a value");
      Ref<Dict> dict = Make<Dict>(type);
      for (size_t i = 0; i < items.size(); i += 2) dict->Set(items[i], items[i + 1]);
      return dict;
    }
    case wire::ValueKind::Object:
      break;
    default:
      Fail(ErrorCode::kMalformedFile, "a value is of an unknown kind");
  }
  MRT_CHECK_FILE(type, "an object has no class");
  Ref<Object> object = Make<Object>(type);
  object->slot_names = TextsAt(stored.slot_names());
  for (size_t slot = 0; slot < items.size(); ++slot) object->SetSlot(slot, items[slot]);
  for (const uint32_t slot : Items(stored.assignable()))
    recipe.assignable.emplace_back(object.get(), slot);
  if (const Operator* restorer = OperatorAt(stored.restorer())) {
    MRT_CHECK_FILE(restorer->name().starts_with(Storable::kRestorerPrefix) ||
                       restorer->name().starts_with("mrt::pack_"),
                   restorer->name(), " does not restore weights");
    std::vector<Value> arguments;
    for (const uint32_t number : Items(stored.arguments())) arguments.push_back(ValueAt(number));
    recipe.steps.push_back({object, Value::NewTuple(std::move(arguments)), restorer});
  }
  return object;
}

}  // namespace mrt::native
