// A region under torch.autocast has no casts in its graph, but it does record the dtype that each
// operator came to. Casting the operands to that needs no list of PyTorch's policies, which differ
// between releases and devices, and covers the operators that are made of others, such as einsum.
#include "cc/formats/pt2/codes.h"
#include "cc/formats/pt2/graph.h"

namespace mrt::pt2 {

// Nothing for an operator that takes its tensors as they are.
std::optional<DType> Graph::AutocastDType(const Signature& signature, Json result) {
  const std::optional<Json> tensor = result.Find("as_tensor");
  if (!tensor || signature.WritesArguments()) return std::nullopt;
  const DType dtype = RealDType(ReadDType(DescribeTensor((*tensor)["name"].Name())["dtype"]));
  if (!IsFloating(dtype) || dtype == DType::kFloat64) return std::nullopt;

  // Conversions and views choose their own dtype, and norms keep float32 weights beside any input.
  const std::string_view name = signature.base_name();
  const bool converts = name == "aten::to" || name == "aten::_to_copy" || name == "aten::type_as" ||
                        name == "aten::view";
  if (converts || (name.ends_with("_norm") && dtype != DType::kFloat32)) return std::nullopt;
  return dtype;
}

Var Graph::ReadAs(DType dtype, const Input& input) {
  const auto [kind, payload] = input.argument.Choice();
  if (input.var != ir::kNoVar) return input.var;
  if (kind.Name() == "as_tensor") return Cast(payload, dtype);
  if (kind.Name() != "as_tensors") return Read(input);
  Vars items;
  for (const Json item : payload.Items()) items.push_back(Cast(item, dtype));
  return builder_.Make(ir::Node::kNewList, items);
}

// Autocast leaves doubles alone, and a tensor without dimensions promotes as a number does.
Var Graph::Cast(Json tensor, DType dtype) {
  const Var var = ValueNamed(tensor["name"]);
  const Json description = DescribeTensor(tensor["name"].Name());
  const DType given = ReadDType(description["dtype"]);
  if (given == dtype || !IsFloating(given) || given == DType::kFloat64) return var;
  if (dtype != DType::kFloat32 && description["sizes"].Items().empty()) return var;
  return builder_.Call("aten::to.dtype", {var, builder_.Constant(static_cast<int>(dtype))});
}

}  // namespace mrt::pt2
