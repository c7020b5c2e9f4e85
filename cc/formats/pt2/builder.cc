#include "cc/formats/pt2/builder.h"

namespace mrt::pt2 {

Var Builder::AddParameter(Parameter parameter) {
  const Var var = function_.NewVar();
  Claim(var, parameter.type->kind);
  function_.parameters.push_back(std::move(parameter));
  function_.body.parameters.push_back(var);
  return var;
}

Type::Kind Builder::KindOf(Var var) const {
  // By Value::Kind.
  static constexpr Type::Kind kKinds[] = {Type::kNone,   Type::kBool,    Type::kInt,
                                          Type::kFloat,  Type::kComplex, Type::kString,
                                          Type::kDevice, Type::kTensor};
  const Value* constant = ConstantOf(var);
  if (constant) return constant->is_container() ? Type::kAny : kKinds[constant->kind()];
  return var < kinds_.size() ? kinds_[var] : Type::kAny;
}

bool Builder::IsNumber(Var var) const {
  return KindOf(var) >= Type::kBool && KindOf(var) <= Type::kNumber;
}

void Builder::Claim(Var var, Type::Kind kind) {
  kinds_.resize(function_.variables.size());
  const bool is_vague = kinds_[var] == Type::kAny || kinds_[var] == Type::kNumber;
  if (is_vague && kind <= Type::kTensor) kinds_[var] = kind;
}

ir::Node& Builder::Append(ir::Node node) {
  MRT_REQUIRE(++node_count_ <= limits_.graph_size, kLimitExceeded, function_.name,
              " has more than ", limits_.graph_size, " operations");
  return block_->nodes.emplace_back(std::move(node));
}

Vars Builder::Call(const Operator& op, const Vars& inputs) {
  const Vars outputs = Append(function_.MakeCall(op, inputs, location)).outputs;
  for (size_t i = 0; i < outputs.size(); ++i) Claim(outputs[i], op.signature.results[i]->kind);
  return outputs;
}

Var Builder::Call(std::string_view name, const Vars& inputs) {
  const Operator* op = operators_.Find(name);
  const Vars outputs = Call(op ? *op : *operators_.Unknown(name, 1), inputs);
  return outputs.empty() ? ir::kNoVar : outputs[0];
}

ir::Node& Builder::Add(ir::Node::Kind kind, const Vars& inputs, size_t output_count) {
  ir::Node node{.kind = kind, .inputs = inputs, .location = location};
  for (size_t i = 0; i < output_count; ++i) node.outputs.push_back(function_.NewVar());
  return Append(std::move(node));
}

Var Builder::Make(ir::Node::Kind kind, const Vars& inputs, TypeRef type) {
  ir::Node& node = Add(kind, inputs);
  node.type = std::move(type);
  return node.outputs[0];
}

ir::Block Builder::MakeBlock(size_t parameter_count, BlockMaker make) {
  ir::Block block;
  for (size_t i = 0; i < parameter_count; ++i) block.parameters.push_back(function_.NewVar());
  ir::Block* const outer = std::exchange(block_, &block);
  block.results = make(block.parameters);
  block_ = outer;
  return block;
}

Vars Builder::If(Var condition, BlockMaker when_true, BlockMaker when_false) {
  std::vector<ir::Block> blocks;
  for (const BlockMaker& make : {when_true, when_false}) blocks.push_back(MakeBlock(0, make));
  ir::Node& node = Add(ir::Node::kIf, {condition}, blocks[0].results.size());
  node.blocks = std::move(blocks);
  return node.outputs;
}

Var Builder::Choose(Var condition, Var when_true, Var when_false) {
  return If(
      condition, [&](const Vars&) { return Vars{when_true}; },
      [&](const Vars&) { return Vars{when_false}; })[0];
}

Vars Builder::Loop(Var limit, const Vars& carried, BlockMaker turn) {
  ir::Block body = MakeBlock(1 + carried.size(), turn);
  Vars inputs = {limit, Constant(true)};
  AppendAll(inputs, carried);
  ir::Node& node = Add(ir::Node::kLoop, inputs, carried.size());
  node.blocks.push_back(std::move(body));
  return node.outputs;
}

void Builder::Atomically(FunctionRef<void()> make) {
  ir::Block* const block = block_;
  const size_t count = block->nodes.size();
  try {
    make();
  } catch (const Error&) {
    block_ = block;
    while (block->nodes.size() > count) block->nodes.pop_back();
    throw;
  }
}

void AppendAll(Vars& vars, const Vars& more) { vars.append(more.begin(), more.end()); }

}  // namespace mrt::pt2
