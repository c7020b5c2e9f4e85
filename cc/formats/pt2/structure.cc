#include "cc/formats/pt2/structure.h"

#include "cc/base/interrupt.h"
#include "cc/formats/pt2/package.h"
#include "cc/formats/pt2/saved.h"

namespace mrt::pt2 {
namespace {

std::vector<Value> ReadKeys(Json list) {
  std::vector<Value> keys;
  for (const Json key : list.Items()) {
    keys.push_back(key.is_string() ? Value(key.Text()) : Value(key.Int()));
    if (key.is_string()) CheckName(keys.back().AsString());
  }
  return keys;
}

bool IsSameKey(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return false;
  return a.is(Value::kInt) ? a.AsInt() == b.AsInt() : a.AsString() == b.AsString();
}

// A dict's context lists its keys. A dataclass's has two lists: the fields with a value, and those
// without.
void ReadFields(Json context, Structure& structure) {
  if (context.is_string()) {
    const std::string text = context.Text();
    if (!text.starts_with('[')) return;
    const JsonDocument inner(text);
    return ReadFields(inner.root(), structure);
  }
  if (context.is_object()) context = context.Find("dict_context").value_or(context);
  if (!context.is_array()) return;
  const std::vector<Json> items = context.Items();
  const bool is_dataclass = items.size() == 2 && items[0].is_array();
  structure.kind = Structure::kDict;
  structure.keys = ReadKeys(is_dataclass ? items[0] : context);
  if (is_dataclass) structure.unset = ReadKeys(items[1]);
}

Structure ReadNode(Json node, const Json::Index& named_tuples, size_t first_leaf) {
  Checkpoint();
  Structure structure{.first_leaf = first_leaf};
  const std::optional<Json> type = node.Find("type");
  if (!type) return {.first_leaf = first_leaf, .leaf_count = 1};
  for (const Json child : node["children_spec"].Items()) {
    structure.children.push_back(ReadNode(child, named_tuples, first_leaf + structure.leaf_count));
    structure.leaf_count += structure.children.back().leaf_count;
  }
  structure.kind = type->Name() == "builtins.list" ? Structure::kList : Structure::kTuple;
  const std::optional<Json> context = node.Find("context");
  if (!context) return structure;
  if (type->Name() != "collections.namedtuple") {
    ReadFields(*context, structure);
  } else if (const auto found = named_tuples.find(context->Name()); found != named_tuples.end()) {
    structure.name = context->Text();
    structure.keys = ReadKeys(found->second["field_names"]);
  }
  const bool has_keys = structure.kind == Structure::kDict || !structure.name.empty();
  MRT_CHECK(structure.keys.size() == (has_keys ? structure.children.size() : 0), "a ", type->Name(),
            " has ", structure.keys.size(), " keys for ", structure.children.size(), " items");
  return structure;
}

TypeRef CommonType(const std::vector<TypeRef>& types) {
  for (const TypeRef& type : types) {
    if (*type != *types[0]) return Type::Of(Type::kAny);
  }
  return types.empty() ? Type::Of(Type::kAny) : types[0];
}

}  // namespace

Structure Structure::Read(Json spec, const Json::Index& named_tuples) {
  const std::string text = spec.Text();
  const JsonDocument document(text);
  const std::vector<Json> parts = document.root().Items();
  MRT_REQUIRE(parts.size() == 2 && parts[0].Int() == 1, kUnsupported,
              "the program describes its arguments in a way that mrt does not know");
  return ReadNode(parts[1], named_tuples, 0);
}

const Structure* Structure::Child(const Value& key) const {
  Checkpoint();
  for (size_t i = 0; i < keys.size(); ++i) {
    if (IsSameKey(keys[i], key)) return &children[i];
  }
  const bool is_place = kind != kDict && key.is(Value::kInt) && key.AsInt() >= 0 &&
                        key.AsInt() < std::ssize(children);
  return is_place ? &children[key.AsInt()] : nullptr;
}

TypeRef Structure::TypeWith(std::span<const Type::Kind> leaves) const {
  if (kind == kLeaf) return Type::Of(leaves[first_leaf]);
  std::vector<TypeRef> items, key_types;
  std::vector<std::string> fields;
  for (const Structure& child : children) items.push_back(child.TypeWith(leaves));
  for (const Value& key : keys) {
    key_types.push_back(Type::Of(key.is(Value::kInt) ? Type::kInt : Type::kString));
    if (kind == kTuple) fields.push_back(key.AsString());
  }
  if (!name.empty()) return Type::NamedTuple(name, std::move(fields), std::move(items));
  if (kind == kTuple) return Type::Of(Type::kTuple, std::move(items));
  if (!unset.empty()) items.push_back(Type::Of(Type::kNone));
  return kind == kList ? Type::Of(Type::kList, {CommonType(items)})
                       : Type::Of(Type::kDict, {CommonType(key_types), CommonType(items)});
}

Var Structure::Pack(Builder& builder, const Vars& leaves, std::span<const Type::Kind> kinds) const {
  if (kind == kLeaf) return leaves[first_leaf];
  Vars items;
  for (size_t i = 0; i < children.size(); ++i) {
    if (kind == kDict) items.push_back(builder.Constant(keys[i]));
    items.push_back(children[i].Pack(builder, leaves, kinds));
  }
  for (const Value& field : unset)
    AppendAll(items, {builder.Constant(field), builder.Constant({})});
  return builder.Make(kind == kTuple  ? ir::Node::kNewTuple
                      : kind == kList ? ir::Node::kNewList
                                      : ir::Node::kNewDict,
                      items, TypeWith(kinds));
}

void Structure::Unpack(Builder& builder, const Named& whole, std::span<Named> leaves) const {
  CheckName(whole.name);
  if (kind == kLeaf) {
    leaves[first_leaf] = whole;
    return;
  }
  const Var label = builder.Constant(whole.name);
  const Var sequence =
      kind == kDict
          ? builder.Call("pt2::fields", {whole.var, label, builder.Constant(Value::NewList(keys)),
                                         builder.Constant(Value::NewList(unset))})
          : builder.Call("pt2::items", {whole.var, label, builder.Constant(children.size())});
  const Vars items = builder.Add(ir::Node::kUnpack, {sequence}, children.size()).outputs;
  for (size_t i = 0; i < children.size(); ++i) {
    const std::string step = kind == kDict  ? Concat("[", keys[i], "]")
                             : keys.empty() ? Concat("[", i, "]")
                                            : Concat(".", keys[i].AsString());
    children[i].Unpack(builder, {items[i], whole.name + step}, leaves);
  }
}

void Structure::Flatten(const Value& saved, std::vector<Value>& leaves) const {
  if (kind == kLeaf) {
    MRT_CHECK(!saved.is_container(), saved, " stands for one value");
    leaves.push_back(saved);
  }
  for (size_t i = 0; i < children.size(); ++i) {
    const Value* item = kind == kDict ? FieldsOf(saved).Find(keys[i]) : &saved.ItemAt(i);
    MRT_CHECK(item, "it lacks ", keys[i]);
    children[i].Flatten(*item, leaves);
  }
}

Convention Convention::Read(Json program) {
  const Json module = program["graph_module"];
  const std::vector<Json> calls = module["module_call_graph"].Items();
  MRT_CHECK(!calls.empty() && calls[0]["fqn"].Name().empty(), "the root module has no signature");
  const Json signature = calls[0]["signature"];
  const std::optional<Json> fields = module.Find("treespec_namedtuple_fields");
  const Json::Index named_tuples = fields ? fields->Indexed() : Json::Index();
  Convention convention{.sample = Structure::Read(signature["in_spec"], named_tuples),
                        .arguments = {.kind = Structure::kTuple},
                        .result = Structure::Read(signature["out_spec"], named_tuples)};

  const std::vector<Structure>& pair = convention.sample.children;
  MRT_CHECK(
      pair.size() == 2 && pair[0].kind == Structure::kTuple && pair[1].kind == Structure::kDict,
      "the arguments are not a tuple and a dict");
  const std::optional<Json> listed = signature.Find("forward_arg_names");
  const std::vector<Value> names = listed ? ReadKeys(*listed) : std::vector<Value>();
  Structure& arguments = convention.arguments;
  arguments.leaf_count = convention.sample.leaf_count;
  for (const Structure& group : pair) {
    for (size_t i = 0; i < group.children.size(); ++i) {
      arguments.children.push_back(group.children[i]);
      arguments.keys.push_back(group.kind == Structure::kDict ? group.keys[i]
                               : i < names.size()             ? names[i]
                                                              : Concat("arg", i));
    }
  }
  return convention;
}

}  // namespace mrt::pt2
