// The schema's arguments: literals, names of values, and lists of either.
#include "cc/formats/pt2/codes.h"
#include "cc/formats/pt2/graph.h"

namespace mrt::pt2 {
namespace {

// "as_int" for "as_ints". Empty for a kind that is no list.
std::string_view ItemKind(std::string_view kind) {
  if (kind == "as_nested_tensors") return "as_tensors";
  if (kind == "as_int_lists") return "as_ints";
  if (kind == "as_float_lists") return "as_floats";
  return kind.ends_with('s') ? kind.substr(0, kind.size() - 1) : "";
}

// These wrap a further union, of a name or a literal.
bool WrapsChoice(std::string_view kind) {
  return kind == "as_optional_tensor" || (kind.starts_with("as_sym_") && !kind.ends_with('s'));
}

Value ReadLiteral(std::string_view kind, Json payload) {
  if (kind == "as_int") return payload.Int();
  if (kind == "as_bool") return payload.Bool();
  if (kind == "as_float") return payload.Float();
  if (kind == "as_none") return {};
  if (kind == "as_string") return payload.Text();
  if (kind == "as_complex") return ComplexNumber{payload["real"].Float(), payload["imag"].Float()};
  if (kind == "as_scalar_type") return static_cast<int>(ReadDType(payload));
  if (kind == "as_memory_format") return static_cast<int>(ReadMemoryFormat(payload));
  if (kind == "as_layout") return ReadLayout(payload);
  if (kind == "as_device") return Value::NewDevice();
  Fail(ErrorCode::kUnsupported, "the program has an argument of the kind ", kind,
       ", which mrt does not know");
}

}  // namespace

Var Surroundings::ReadWeight(const std::string& name) const {
  const auto found = places.find(name);
  if (found == places.end()) {
    const std::string fields = name + ".";
    const auto field = places.lower_bound(fields);
    MRT_CHECK_FILE(field != places.end() && field->first.starts_with(fields),
                   "the archive lacks the weight ", name);
    return builder.Constant(name);
  }
  Var var = self;
  for (const int64_t slot : found->second) {
    ir::Node& node = builder.Add(ir::Node::kGetAttribute, {var});
    node.slot = slot;
    var = node.outputs[0];
  }
  return var;
}

Var Graph::ValueNamed(Json name) const {
  const auto found = values_.find(name.Name());
  MRT_CHECK(found != values_.end(), "the value ", name.Name(), " is used before it is made");
  return found->second;
}

Var Graph::Read(Json argument) {
  const auto [kind, payload] = argument.Choice();
  return ReadChoice(kind.Name(), payload);
}

Var Graph::ReadChoice(std::string_view kind, Json payload) {
  if (kind == "as_tensor") return ValueNamed(payload["name"]);
  if (kind == "as_name") return ValueNamed(payload);
  if (WrapsChoice(kind)) return Read(payload);
  if (ItemKind(kind).empty() || !payload.is_array())
    return builder_.Constant(ReadLiteral(kind, payload));

  Vars items;
  std::vector<Value> constants;
  for (const Json item : payload.Items()) {
    items.push_back(ReadChoice(ItemKind(kind), item));
    if (const Value* constant = builder_.ConstantOf(items.back())) constants.push_back(*constant);
  }
  return constants.size() == items.size() ? builder_.Constant(Value::NewList(std::move(constants)))
                                          : builder_.Make(ir::Node::kNewList, items);
}

Vars Graph::ReadItems(Json argument) {
  const auto [kind, payload] = argument.Choice();
  const std::string_view item_kind = ItemKind(kind.Name());
  MRT_CHECK(!item_kind.empty(), "an argument of the kind ", kind.Name(), " is no list");
  Vars items;
  for (const Json item : payload.Items()) items.push_back(ReadChoice(item_kind, item));
  return items;
}

void Graph::Bind(Json argument, Var var) {
  const auto [kind, payload] = argument.Choice();
  BindChoice(kind.Name(), payload, var);
}

// A literal, such as the None of a result that nothing uses, names nothing.
void Graph::BindChoice(std::string_view kind, Json payload, Var var) {
  if (kind == "as_tensor") {
    builder_.Claim(var, Type::kTensor);
    values_[payload["name"].Name()] = var;
  } else if (kind == "as_name") {
    values_[payload.Name()] = var;
  } else if (WrapsChoice(kind)) {
    builder_.Claim(var, kind == "as_sym_int"     ? Type::kInt
                        : kind == "as_sym_bool"  ? Type::kBool
                        : kind == "as_sym_float" ? Type::kFloat
                                                 : Type::kAny);
    Bind(payload, var);
  } else if (payload.is_array()) {
    const std::vector<Json> names = payload.Items();
    const Vars items = builder_.Add(ir::Node::kUnpack, {var}, names.size()).outputs;
    for (size_t i = 0; i < names.size(); ++i) BindChoice(ItemKind(kind), names[i], items[i]);
  }
}

Json Graph::DescribeTensor(std::string_view name) {
  if (tensors_.empty()) tensors_ = graph_["tensor_values"].Indexed();
  return Lookup(tensors_, name);
}

}  // namespace mrt::pt2
