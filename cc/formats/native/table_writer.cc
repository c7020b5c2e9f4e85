#include "cc/formats/native/table_writer.h"

#include <algorithm>
#include <bit>

#include "cc/base/arithmetic.h"
#include "cc/formats/native/container.h"
#include "cc/ops/storable.h"

namespace mrt::native {
namespace {

// The number that `key` has. If it has none yet, `make` gives the next item of the table.
template <typename Numbers, typename Table>
uint32_t Intern(Numbers& numbers, const typename Numbers::key_type& key, Table& table, auto make) {
  if (const auto found = numbers.find(key); found != numbers.end()) return found->second;
  const auto item = make();  // It may add items of its own first.
  table.push_back(item);
  return numbers[key] = table.size();
}

std::vector<int64_t> ToVector(const Dims& dims) { return {dims.begin(), dims.end()}; }

}  // namespace

// The builder does not check its own limit.
void TableWriter::CheckRoom(size_t bytes) const {
  MRT_REQUIRE(uint64_t{builder_.GetSize()} + bytes < kLargestProgram, kLimitExceeded,
              "the program, without its tensors, is larger than ", kLargestProgram, " bytes");
}

uint32_t TableWriter::AddText(const std::string& text) {
  if (text.empty()) return 0;
  return Intern(text_numbers_, text, texts_, [&] {
    CheckRoom(text.size());
    return builder_.CreateString(text);
  });
}

flatbuffers::Offset<flatbuffers::Vector<uint32_t>> TableWriter::TextList(
    const std::vector<std::string>& texts) {
  std::vector<uint32_t> numbers;
  numbers.reserve(texts.size());
  for (const std::string& text : texts) numbers.push_back(AddText(text));
  return List(numbers);
}

uint32_t TableWriter::AddType(const TypeRef& type) {
  if (!type) return 0;
  const uint32_t name = AddText(type->name);
  std::vector<uint32_t> elements;
  elements.reserve(type->elements.size());
  for (const TypeRef& element : type->elements) elements.push_back(AddType(element));
  std::vector<uint32_t> key = elements;
  key.insert(key.end(), {0, type->kind, name});
  for (const std::string& field : type->fields) key.push_back(AddText(field));
  return Intern(type_numbers_, key, types_, [&] {
    const auto element_list = List(elements);
    return wire::CreateType(builder_, static_cast<wire::TypeKind>(type->kind), name, element_list,
                            TextList(type->fields));
  });
}

uint32_t TableWriter::AddOperator(const Operator* op) {
  if (!op) return 0;
  return Intern(numbers_by_address_, op, operator_table_, [&] {
    return wire::CreateOperator(builder_, AddText(op->name()), VersionOf(*op, model_.operators),
                                op->form == Form::kInPlaceAvoided, op->signature.results.size());
  });
}

uint32_t TableWriter::AddLocation(const Place& place) {
  const bool is_root = place.modules == ir::Modules{{""}, ""};
  if (place.lines.empty() && is_root) return 0;
  return Intern(location_numbers_, place, locations_, [&] {
    const auto lines = TextList(place.lines);
    const auto layers = is_root ? 0 : TextList(place.modules.layers);
    return wire::CreateLocation(builder_, lines, layers, AddText(place.modules.result));
  });
}

wire::Range TableWriter::AddWeights(std::string_view bytes) {
  const auto [place, is_new] = weight_offsets_.try_emplace(bytes, weights_size_);
  if (is_new) {
    weights_.push_back(bytes);
    weights_size_ += RoundUp(bytes.size(), kAlignment);
  }
  return {place->second, bytes.size()};
}

uint32_t TableWriter::AddStorage(const Tensor& tensor) {
  const Storage& storage = *tensor.storage();
  const DType dtype = StoredDType(tensor.dtype());
  const uint32_t number = Intern(numbers_by_address_, &storage, storages_, [&] {
    const std::string_view bytes(reinterpret_cast<const char*>(storage.data()), storage.size());
    return StorageUse{AddWeights(bytes), dtype};
  });
  // The reader aligns a storage for this dtype, and makes bools 0 or 1 if nothing else views them.
  DType& widest = storages_[number - 1].widest;
  if (ElementSize(RealDType(dtype)) > ElementSize(RealDType(widest)) || widest == DType::kBool)
    widest = dtype;
  return number;
}

uint32_t TableWriter::AddQuantizer(const Tensor& tensor) {
  if (!tensor.attachment()) return 0;
  MRT_REQUIRE(IsQuantized(tensor.dtype()), kUnsupported, "a nested tensor cannot be stored");
  const Quantizer& quantizer = tensor.quantizer();
  return Intern(numbers_by_address_, &quantizer, quantizers_, [&] {
    const bool is_symmetric =
        std::all_of(quantizer.zero_points.begin(), quantizer.zero_points.end(),
                    [](double zero_point) { return zero_point == 0; });
    const auto zero_points = is_symmetric ? 0 : List(quantizer.zero_points);
    return wire::CreateQuantizer(builder_, quantizer.scheme, quantizer.axis,
                                 builder_.CreateVector(quantizer.scales), zero_points);
  });
}

flatbuffers::Offset<wire::Tensor> TableWriter::WriteTensor(const Tensor& tensor) {
  const uint32_t storage = AddStorage(tensor), quantizer = AddQuantizer(tensor);
  const auto sizes = List(ToVector(tensor.sizes()));
  const auto strides =
      tensor.strides() == DenseStrides(tensor.sizes()) ? 0 : List(ToVector(tensor.strides()));
  return wire::CreateTensor(builder_, storage, static_cast<uint8_t>(tensor.dtype()), sizes, strides,
                            tensor.offset(), quantizer);
}

flatbuffers::Offset<wire::Value> TableWriter::WriteLeaf(const Value& value) {
  const auto tensor = value.is(Value::kTensor) ? WriteTensor(value.AsTensor()) : 0;
  const uint32_t text = value.is(Value::kString)   ? AddText(value.AsString())
                        : value.is(Value::kDevice) ? AddText(value.AsDevice())
                                                   : 0;
  CheckRoom(0);
  wire::ValueBuilder leaf(builder_);
  if (value.is(Value::kBool)) leaf.add_integer(value.AsBool() ? 1 : 0);
  if (value.is(Value::kInt)) leaf.add_integer(value.AsInt());
  if (value.is(Value::kFloat)) leaf.add_real(value.AsFloat());
  if (value.is(Value::kComplex)) {
    leaf.add_real(value.AsComplex().real);
    leaf.add_imaginary(value.AsComplex().imag);
  }
  leaf.add_text(text);
  leaf.add_tensor(tensor);
  leaf.add_kind(static_cast<wire::ValueKind>(value.kind()));
  return leaf.Finish();
}

flatbuffers::Offset<wire::Value> TableWriter::WriteContainer(const Value& value) {
  const Container& container = value.AsContainer();
  Object* object = value.is(Value::kObject) ? &value.AsObject() : nullptr;
  const bool all_ints =
      !object && std::all_of(container.items().begin(), container.items().end(),
                             [](const Value& item) { return item.is(Value::kInt); });
  std::vector<int64_t> integers;
  std::vector<uint32_t> items;
  for (const Value& item : container.items()) {
    if (all_ints) {
      integers.push_back(item.AsInt());
    } else {
      items.push_back(!object || reach_.HasSlot(*object, items.size()) ? AddValue(item) : 0);
    }
  }

  uint32_t restorer = 0;
  std::vector<uint32_t> arguments;
  if (object && object->native && reach_.IsWhole(*object)) {
    const Packing call = Restoration(*object);
    restorer = AddOperator(call.op);
    for (const Value& argument : call.arguments) arguments.push_back(AddArgument(argument));
  }

  std::vector<std::string> names = object ? object->slot_names : std::vector<std::string>();
  std::vector<uint32_t> assignable;
  for (uint32_t slot = 0; slot < names.size(); ++slot) {
    if (!reach_.HasSlot(*object, slot)) {
      names[slot].clear();
    } else if (model_.is_assignable(*object, slot)) {
      assignable.push_back(slot);
    }
  }

  const uint32_t type = AddType(container.type());
  const auto slot_names = TextList(names);
  const auto assignable_list = List(assignable);
  const auto integer_list = List(integers);
  const auto item_list = List(items);
  const auto argument_list = List(arguments);
  wire::ValueBuilder stored(builder_);
  stored.add_type(type);
  stored.add_items(item_list);
  stored.add_integers(integer_list);
  stored.add_slot_names(slot_names);
  stored.add_assignable(assignable_list);
  stored.add_restorer(restorer);
  stored.add_arguments(argument_list);
  stored.add_changes(!container.is_frozen());
  stored.add_kind(static_cast<wire::ValueKind>(value.kind()));
  return stored.Finish();
}

Packing TableWriter::Restoration(const Object& object) const {
  std::optional<Packing> origin = model_.origin(object);
  if (origin && reach_.HasStorage(*origin->arguments[0].AsTensor().storage()))
    return *std::move(origin);
  Storable::Saved saved = object.native_as<Storable>().Save();
  const Operator* restorer = model_.operators.Find(saved.restorer);
  MRT_REQUIRE(restorer, kMissingOperator, "this build of mrt lacks the operator ", saved.restorer);
  return {restorer, std::move(saved.arguments)};
}

// No code sees the parts of packed weights, so they cannot change, although nothing has frozen
// them.
uint32_t TableWriter::AddArgument(const Value& argument) {
  if (argument.is(Value::kList)) argument.identity()->Freeze();
  if (!argument.is(Value::kTensor)) return AddValue(argument);
  kept_.push_back(argument);
  values_.push_back(WriteLeaf(argument));
  return values_.size();
}

uint32_t TableWriter::AddValue(const Value& value) {
  const auto by_content = [&](uint64_t bits) {
    return Intern(leaf_numbers_, {value.kind(), bits}, values_, [&] { return WriteLeaf(value); });
  };
  switch (value.kind()) {
    case Value::kNone:
      return 0;
    case Value::kBool:
      return by_content(value.AsBool() ? 1 : 0);
    case Value::kInt:
      return by_content(value.AsInt());
    case Value::kFloat:
      return by_content(std::bit_cast<uint64_t>(value.AsFloat()));
    case Value::kString:
      return by_content(AddText(value.AsString()));
    default:
      return Intern(numbers_by_address_, value.identity(), values_, [&] {
        kept_.push_back(value);
        if (value.is(Value::kTensor) && !value.AsTensor().storage()->is_frozen())
          storages_[AddStorage(value.AsTensor()) - 1].changes = true;
        return value.is_container() ? WriteContainer(value) : WriteLeaf(value);
      });
  }
}

void TableWriter::Finish(FunctionRef<void(wire::ProgramBuilder&)> add_rest) {
  Offsets<wire::Storage> storage_table;
  for (const StorageUse& use : storages_) {
    storage_table.push_back(
        wire::CreateStorage(builder_, &use.range, static_cast<uint8_t>(use.widest), use.changes));
  }
  const auto texts = List(texts_);
  const auto types = List(types_);
  const auto storages = List(storage_table);
  const auto quantizers = List(quantizers_);
  const auto values = List(values_);
  const auto operators = List(operator_table_);
  const auto locations = List(locations_);
  wire::ProgramBuilder program(builder_);
  program.add_texts(texts);
  program.add_types(types);
  program.add_storages(storages);
  program.add_quantizers(quantizers);
  program.add_values(values);
  program.add_operators(operators);
  program.add_locations(locations);
  add_rest(program);
  builder_.Finish(program.Finish());
  CheckRoom(0);
}

}  // namespace mrt::native
