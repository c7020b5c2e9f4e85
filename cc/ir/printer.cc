#include "cc/ir/printer.h"

namespace mrt::ir {
namespace {

std::string Operands(const Function& function, const Vars& vars) {
  std::vector<std::string> texts;
  for (const Var var : vars) {
    const Value* constant = function.constant(var);
    texts.push_back(constant ? Concat(*constant) : Concat("%", var));
  }
  return Join(texts);
}

std::string Title(const Node& node) {
  static constexpr const char* kNames[] = {
      "",           "if",    "loop", "call ", "call_method ", "get_attribute ", "set_attribute ",
      "new_object", "tuple", "list", "dict",  "unpack",       "isinstance"};
  if (node.op)
    return node.op->form == Form::kInPlaceAvoided ? "pure " + node.op->name() : node.op->name();
  std::string title = kNames[node.kind] + node.name;
  if (node.kind == Node::kGetAttribute || node.kind == Node::kSetAttribute)
    title += Concat(node.slot);
  if (node.kind == Node::kNewObject || node.kind == Node::kIsInstance)
    title += Concat(" ", node.type);
  return title;
}

void PrintBlock(std::string& out, const Function& function, const Block& block,
                const std::string& indent, Remark remark) {
  for (const Node& node : block.nodes) {
    const std::string note = remark(node);
    out += Concat(indent, Operands(function, node.outputs), node.outputs.empty() ? "" : " = ",
                  Title(node), "(", Operands(function, node.inputs), note.empty() ? ")" : ")  # ",
                  note, "\n");
    for (const Block& inner : node.blocks) {
      out += Concat(indent, "  block(", Operands(function, inner.parameters), "):\n");
      PrintBlock(out, function, inner, indent + "    ", remark);
    }
  }
  if (!block.results.empty()) out += Concat(indent, "-> ", Operands(function, block.results), "\n");
}

}  // namespace

std::string Print(const Function& function, Remark remark) {
  std::string out =
      Concat(function.name, "(", Operands(function, function.body.parameters), "):\n");
  PrintBlock(out, function, function.body, "  ", remark);
  return out;
}

std::string Print(const Function& function) {
  return Print(function, [](const Node&) { return std::string(); });
}

}  // namespace mrt::ir
