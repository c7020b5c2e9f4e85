// `with torch.autocast("cpu")`. As in PyTorch's executor, the operators in the block get casts
// before them. A function that is called from there is emitted again, under a name of its own.
#include "cc/formats/torchscript/emitter.h"

namespace mrt::torchscript {
namespace {

constexpr const char* kToReduced = "aten::_autocast_to_reduced_precision";
constexpr const char* kToFull = "aten::_autocast_to_full_precision";

constexpr std::string_view kInReducedPrecision =
    " _convolution addbmm addmm addmv addr baddbmm bmm chain_matmul conv1d conv2d conv3d conv_tbc"
    " conv_transpose1d convolution gru_cell linear lstm_cell matmul mm mv prelu rnn_relu_cell"
    " rnn_tanh_cell ";

constexpr std::string_view kInFullPrecision =
    " acos add addcdiv addcmul asin atan2 bilinear binary_cross_entropy_with_logits cdist cosh"
    " cosine_embedding_loss cosine_similarity cross dist div dot equal erfinv exp expm1"
    " frobenius_norm gelu group_norm hinge_embedding_loss index_put kl_div l1_loss layer_norm log"
    " log10 log1p log2 logsumexp margin_ranking_loss mse_loss mul multi_margin_loss"
    " multilabel_margin_loss native_layer_norm nll_loss nll_loss2d nuclear_norm pdist pow"
    " reciprocal renorm rsqrt sinh smooth_l1_loss soft_margin_loss softplus sub tan tensordot"
    " triplet_margin_loss ";

constexpr std::string_view kInFullPrecisionByDefault = " cumprod cumsum log_softmax prod sum ";

// Null for an operator that takes its tensors as they are.
const char* CastFor(const Signature& signature, const ir::Function& function,
                    const ir::Vars& inputs) {
  if (!signature.name.starts_with("aten::") || signature.WritesArguments()) return nullptr;
  const std::string word = Concat(" ", signature.base_name().substr(6), " ");
  const auto among = [&](std::string_view names) { return names.find(word) != names.npos; };
  bool names_dtype = false;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Value* constant = function.constant(inputs[i]);
    names_dtype |= signature.parameters[i].name == "dtype" && !(constant && constant->is_none());
  }
  if (among(kInReducedPrecision)) return kToReduced;
  return among(kInFullPrecision) || (among(kInFullPrecisionByDefault) && !names_dtype) ? kToFull
                                                                                       : nullptr;
}

}  // namespace

void Emitter::NoteAutocast(const std::string& name, const FunctionDefinition& callee,
                           const ir::Vars& inputs, uint32_t offset) {
  if (!name.starts_with("__torch__.torch.") ||
      !name.ends_with(".autocast_mode.autocast.__init__") || inputs.empty())
    return;
  const auto argument = [&](std::string_view parameter) -> Value {
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (callee.parameters[i].name != parameter) continue;
      const Value* constant = function_.constant(inputs[i]);
      if (!constant)
        file_.FailAt(offset, ErrorCode::kUnsupported, "autocast needs a constant as ", parameter);
      return *constant;
    }
    return {};
  };
  // Tensors are only ever on the CPU, so a block for another device changes nothing.
  const Value device = argument("device_type");
  if (device.is(Value::kString) ? device.AsString() != "cpu"
                                : !name.starts_with("__torch__.torch.cpu."))
    return;
  Autocast& setting = autocast_managers_[inputs[0]];
  const Value enabled = argument("enabled");
  if (!enabled.is(Value::kBool) || !enabled.AsBool()) return;
  const Value dtype = argument("dtype");
  setting = dtype.is(Value::kInt) ? DTypeFromNumber(dtype.AsInt()) : DType::kBFloat16;
  for (const char* cast : {kToReduced, kToFull})
    overloads_.alternatives.insert(overloads_.operators().Find(cast));
}

void Emitter::CastArguments(const Signature& signature, const Placement& placement,
                            const CallArguments& arguments, ir::Vars& inputs, uint32_t offset) {
  const char* cast = autocast_ ? CastFor(signature, function_, inputs) : nullptr;
  for (size_t i = 0; cast && i < inputs.size(); ++i) {
    if (placement[i] == kDefault || arguments.types[placement[i]].type->kind != Type::kTensor)
      continue;
    ir::Vars operands = {inputs[i], Constant(false).var, Constant(true).var};
    if (cast == kToReduced)
      operands.resize(operands.size() + 2, Constant(static_cast<int>(*autocast_)).var);
    inputs[i] =
        AddOperator(*overloads_.operators().Find(cast), operands, {Type::Of(Type::kTensor)}, offset)
            .var;
  }
}

std::string NameUnder(const Autocast& autocast, const std::string& name) {
  return autocast ? Concat(name, "@", static_cast<int>(*autocast)) : name;
}

std::pair<std::string, Autocast> SplitAutocast(const std::string& name) {
  const size_t at = name.rfind('@');
  const std::optional<int64_t> dtype =
      at == name.npos ? std::nullopt : ParseInteger(std::string_view(name).substr(at + 1));
  if (!dtype) return {name, std::nullopt};
  return {name.substr(0, at), DTypeFromNumber(*dtype)};
}

}  // namespace mrt::torchscript
