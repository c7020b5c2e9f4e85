// Says what a traced PyTorch model does in MegEngine's operators.
#pragma once

#include <span>

#include "cc/core/scalar.h"
#include "cc/formats/megengine/writer/editor.h"
#include "cc/ir/function.h"

namespace mrt::megengine {

// The function is straight and has no writes. Its parameters are tensors, it returns a named tuple
// of them, its constants are row-major, and the facts of all are complete.
using WeightNames = std::map<const HeapObject*, std::string>;
// The error names every operator that cannot be expressed, beside those that are refused already.
Graph Export(const ir::Function& function, const WeightNames& names, std::set<std::string> refused);

// Whether Export could express the node, if its operands were inputs.
bool CanExport(const ir::Function& function, const ir::Node& node);

// The rest is for the rules, in export_*.cc.
class Exporter : public Editor {
 public:
  Exporter(Graph& graph, const ir::Function& function, const WeightNames& names)
      : Editor(graph), graph_(graph), function_(function), names_(names) {}
  void Run(std::set<std::string> refused);
  void Try(const ir::Node& node);

  // The call that is being exported. Its name has no overload, nor the namespace aten. Tensors
  // that are no constants serve only as examples of their shape and dtype.
  std::string_view name() const { return name_; }
  const Value& operator[](size_t index) const { return arguments_[index]; }
  const Value& operator[](std::string_view parameter) const;  // None if there is no such.
  const Tensor& input() const { return (*this)[0].AsTensor(); }
  const Tensor& result(size_t index = 0) const { return results_[index]; }
  size_t result_count() const { return results_.size(); }
  int64_t Axis(std::string_view parameter) const;  // Of the input, counted from the first.
  double Float(std::string_view parameter, double absent = 0) const;

  // The dtype that stands for the result's.
  DType dtype() const { return Narrowed(result().dtype()); }
  static DType Narrowed(DType dtype) { return dtype == DType::kInt64 ? DType::kInt32 : dtype; }

  // A tensor or a number, converted. The short form keeps a tensor's dtype.
  VariableId Operand(const Value& value, DType dtype);
  VariableId Operand(const Value& tensor) {
    return Operand(tensor, Narrowed(tensor.AsTensor().dtype()));
  }
  VariableId Reshaped(const Value& tensor, const Dims& shape);  // In dtype().

  // Brings a variable of that shape to the result's.
  VariableId Fit(VariableId x, const Dims& shape, size_t result_index = 0);
  static Dims ShapeOf(const Tensor& tensor) {
    return tensor.rank() == 0 ? Dims{1} : tensor.sizes();
  }

  // For a use of the operator that MegEngine cannot follow.
  static void Require(bool condition, const char* otherwise) {
    MRT_REQUIRE(condition, kUnsupported, otherwise);
  }

 private:
  bool IsConstant(const Value& value) const;
  const Value& Example(ir::Var var);
  void ExportCall(const ir::Node& node, const ir::Vars& results, size_t number);
  VariableId AddConstant(const Tensor& tensor, const Dims& shape, DType dtype);

  Graph& graph_;
  const ir::Function& function_;
  const WeightNames& names_;
  const ir::Node* node_ = nullptr;
  std::map<ir::Var, Value> examples_;
  std::vector<Value> arguments_;
  std::string_view name_;
  std::vector<Tensor> results_;
  std::map<const HeapObject*, VariableId> variables_;
  std::map<std::tuple<const HeapObject*, std::string>, VariableId> constants_;
  std::set<std::string> weight_names_;
};

// Gives a variable for each tensor among the call's results.
struct Rule {
  std::string_view names;  // With a space after each.
  VariableIds (*apply)(Exporter&);
};

template <VariableId (*kFunction)(Exporter&)>
VariableIds One(Exporter& e) {
  return {kFunction(e)};
}

std::optional<VariableId> AsNamesake(Exporter& e);  // If MegEngine has a function of that name.
std::span<const Rule> ArithmeticRules();
std::span<const Rule> LayerRules();
std::span<const Rule> PictureRules();
std::span<const Rule> ReductionRules();
std::span<const Rule> ShapeRules();

}  // namespace mrt::megengine
