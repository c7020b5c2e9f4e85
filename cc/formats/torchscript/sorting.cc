// Objects are sorted by their __lt__ method, which no operator can call. So such a list gets a
// merge sort that is written in TorchScript, for its type.
#include <algorithm>

#include "cc/formats/torchscript/emitter.h"

namespace mrt::torchscript {
namespace {

constexpr std::string_view kBeforeComparison = R"(, reverse: bool) -> NoneType:
  count = torch.len(items)
  width = 1
  while torch.lt(width, count):
    runs = torch.copy(items)
    left = 0
    middle = 0
    right = 0
    end = 0
    for place in range(count):
      if torch.eq(place, end):
        left = place
        middle = ops.prim.min(torch.add(left, width), count)
        right = middle
        end = ops.prim.min(torch.add(middle, width), count)
      less = torch.eq(left, middle)
      if torch.__and__(torch.lt(left, middle), torch.lt(right, end)):
        a, b = runs[right], runs[left]
        if reverse:
          a, b = b, a
        tied = True
)";

constexpr std::string_view kAfterComparison = R"(      if less:
        items[place] = runs[right]
        right = torch.add(right, 1)
      else:
        items[place] = runs[left]
        left = torch.add(left, 1)
    width = torch.mul(width, 2)
  return None
)";

// Tuples compare by their first items that differ.
void AppendComparison(std::string& text, const Type& type, const std::string& path) {
  if (type.kind == Type::kTuple) {
    for (size_t i = 0; i < type.elements.size(); ++i)
      AppendComparison(text, *type.elements[i], Concat(path, "[", i, "]"));
    return;
  }
  const char* read = type.kind == Type::kBool ? "int" : "";
  const std::string a = Concat(read, "(a", path, ")"), b = Concat(read, "(b", path, ")");
  const char* to_bool = type.kind == Type::kTensor ? "bool" : "";
  const bool is_object = type.kind == Type::kNamed;
  text += Concat(
      "        if tied:\n          less = ",
      is_object ? Concat(a, ".__lt__(", b, ")") : Concat(to_bool, "(torch.lt(", a, ", ", b, "))"),
      "\n          tied = ", to_bool, "(torch.", is_object ? "__is__" : "eq", "(", a, ", ", b,
      "))\n");
}

bool HoldsObjects(const Type& type) {
  return type.kind == Type::kNamed ||
         (type.kind == Type::kTuple &&
          std::ranges::any_of(type.elements, [](const TypeRef& t) { return HoldsObjects(*t); }));
}

}  // namespace

std::optional<Emitter::Term> Emitter::EmitObjectSort(const std::string& base_name,
                                                     CallArguments arguments, uint32_t offset) {
  const bool in_place = base_name == "aten::sort";
  if ((!in_place && base_name != "aten::sorted") || arguments.vars.empty()) return std::nullopt;
  Term list = {arguments.vars[0], arguments.types[0].type};
  if (list.type->kind != Type::kList || !HoldsObjects(*list.type->elements[0])) return std::nullopt;

  std::string text = Concat("def sort(items: ", list.type, kBeforeComparison);
  AppendComparison(text, *list.type->elements[0], "");
  const std::string name = library_.AddGenerated(text.append(kAfterComparison)) + ".sort";
  // No list of the file's functions has it, so its operators are listed here.
  const ir::Function sort = Emit(name, *library_.FindFunction(name), library_, overloads_, {});
  ir::ForEachNode(sort.body, [&](const ir::Node& node) {
    if (node.op) overloads_.alternatives.insert(node.op);
  });

  if (!in_place) arguments.vars[0] = list.var = CallOperator("aten::copy", Terms{list}, offset).var;
  if (arguments.vars.size() == 1) arguments.Add(Constant(false));
  const Term none = CallFunction(name, arguments, false, offset);
  return in_place ? none : list;
}

}  // namespace mrt::torchscript
