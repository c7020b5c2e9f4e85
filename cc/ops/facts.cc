#include "cc/ops/facts.h"

#include <algorithm>

#include "cc/base/arithmetic.h"
#include "cc/base/limits.h"
#include "cc/core/scalar.h"

namespace mrt {

Facts Facts::Of(const Value& value) {
  if (value.is(Value::kTensor)) {
    const Tensor& tensor = value.AsTensor();
    if (tensor.attachment() && !IsQuantized(tensor.dtype())) return {};  // A nested tensor.
    Facts facts = OfTensor(tensor.dtype(), tensor.sizes());
    facts.row_major = tensor.IsContiguous();
    return facts;
  }
  if (value.is_number()) {
    const Scalar number = Scalar::From(value);
    return {.dtype = number.dtype(),
            .is_number = true,
            .value = number.is_integral() ? std::max(number.ToInt(), kUnknown) : kUnknown};
  }
  if (!value.is(Value::kList) || std::ssize(value.AsSequence()) > kMaxRank) return {};
  Dims sizes;
  for (const Value& item : value.AsSequence()) {
    if (!item.is(Value::kInt)) return {};
    sizes.push_back(std::max(item.AsInt(), kUnknown));
  }
  return OfTensor({}, sizes);
}

Facts Facts::OfTensor(std::optional<DType> dtype, const Dims& sizes) {
  return {.dtype = dtype, .rank = std::ssize(sizes), .sizes = sizes};
}

Facts Facts::OfInt(Size value) {
  return {.dtype = DType::kInt64, .is_number = true, .value = value};
}

Size Facts::size(int64_t dim) const {
  return has_rank() && dim >= -rank && dim < rank ? sizes[WrapDim(dim, rank)] : kUnknown;
}

Facts Facts::OnlyRank() const {
  return {.dtype = dtype, .rank = rank, .sizes = Dims(sizes.size(), kUnknown)};
}

Facts Facts::OnlySizes() const { return {.dtype = dtype, .rank = rank, .sizes = sizes}; }

bool Facts::IsComplete() const {
  return dtype && has_rank() && std::ranges::all_of(sizes, IsNumber);
}

Tensor Facts::Zeros() const {
  alignas(16) static constexpr std::byte kZero[16] = {};
  return {Storage::CopyOnWrite({kZero, sizeof kZero}),
          dtype.value(),
          sizes,
          Dims(rank, 0),
          0,
          IsQuantized(*dtype) ? Quantizer::PerTensor(1, 0) : nullptr};
}

void Inputs::Add(Facts facts, const Value* constant) {
  facts_.push_back(std::move(facts));
  constants_.push_back(constant);
}

const Value& Inputs::Constant(size_t input) const {
  MRT_CHECK(input < size() && constant(input), "an operand is not known");
  return *constant(input);
}

int64_t Inputs::Dim(size_t input, int64_t more) const {
  const int64_t rank = facts_[0].rank + more;
  MRT_CHECK(facts_[0].has_rank() && rank > 0, "there is no dimension to name");
  return WrapDim(Int(input), rank);
}

size_t Inputs::Find(std::string_view name) const {
  const auto found = std::ranges::find(signature.parameters, name, &Parameter::name);
  return found == signature.parameters.end() ? size() : found - signature.parameters.begin();
}

std::optional<DType> Inputs::DTypeOr(std::optional<DType> otherwise) const {
  const size_t input = Find("dtype");
  if (input == size() || IsNone(input)) return otherwise;
  return constant(input) ? std::optional(DTypeFromNumber(Int(input))) : std::nullopt;
}

namespace ops {
namespace {

// Factors such as `alpha`, and the condition of `where`, have no say in the dtype.
bool IsPromoted(const Inputs& inputs, size_t input) {
  const Parameter& parameter = inputs.signature.parameters[input];
  return !parameter.keyword_only && parameter.name != "alpha" && parameter.name != "condition" &&
         !inputs.IsNone(input);
}

bool IsTensorOperand(const Inputs& inputs, size_t input) {
  const Type& type = *inputs.signature.parameters[input].type;
  const Type& plain = type.kind == Type::kOptional ? *type.elements[0] : type;
  return plain.kind == Type::kTensor && !inputs[input].is_number && !inputs.IsNone(input);
}

// Only the cases in which it does not matter which tensors are 0-d.
std::optional<DType> CommonDTypeOf(const Inputs& inputs) {
  std::optional<DType> widest;
  int of_numbers = 0;
  bool is_tied = false;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!IsPromoted(inputs, i)) continue;
    const std::optional<DType> dtype = inputs[i].dtype;
    if (!dtype || IsQuantized(*dtype) || IsComplex(*dtype)) return std::nullopt;
    if (inputs[i].is_number) {
      of_numbers = std::max(of_numbers, Category(*dtype));
    } else if (!widest || Category(*dtype) > Category(*widest)) {
      widest = dtype;
      is_tied = false;
    } else {
      is_tied |= Category(*dtype) == Category(*widest) && dtype != widest;
    }
  }
  if (widest && of_numbers <= Category(*widest)) return is_tied ? std::nullopt : widest;
  return of_numbers == 2 ? DType::kFloat32 : of_numbers == 1 ? DType::kInt64 : DType::kBool;
}

Facts Broadcast(const Inputs& inputs, std::optional<DType> dtype) {
  Facts result = Facts::OfTensor(dtype, {});
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Facts& next = inputs[i];
    if (!IsTensorOperand(inputs, i) || next.rank == 0) continue;
    if (result.rank == 0) {
      std::tie(result.rank, result.sizes) = std::tie(next.rank, next.sizes);
    } else if (result.has_rank() && next.has_rank()) {
      result = Facts::OfTensor(dtype, BroadcastSizes(result.sizes, next.sizes));
    } else if (result.rank != next.rank) {
      return {.dtype = dtype};
    }
  }
  return result;
}

Facts WithDTypeOf(const Inputs& inputs, Facts facts) {
  facts.dtype = inputs.DTypeOr(facts.dtype);
  return facts;
}

}  // namespace

Facts LikeFirst(const Inputs& inputs) { return WithDTypeOf(inputs, inputs[0].OnlySizes()); }
Facts KeepsRank(const Inputs& inputs) { return WithDTypeOf(inputs, inputs[0].OnlyRank()); }
Facts KeepsDType(const Inputs& inputs) { return WithDTypeOf(inputs, inputs[0].OnlyDType()); }

Facts KeepsChannels(const Inputs& inputs) {
  Facts result = KeepsRank(inputs);
  if (result.rank == 4) std::copy_n(inputs[0].sizes.begin(), 2, result.sizes.begin());
  return result;
}

Facts Promoted(const Inputs& inputs) { return Broadcast(inputs, CommonDTypeOf(inputs)); }
Facts Predicate(const Inputs& inputs) { return Broadcast(inputs, DType::kBool); }

Facts Floating(const Inputs& inputs) {
  const std::optional<DType> common = CommonDTypeOf(inputs);
  return Broadcast(inputs, common && !IsFloating(*common) ? DType::kFloat32 : common);
}

Facts Reduced(const Inputs& inputs) {
  const Facts self = LikeFirst(inputs);
  const size_t dim = inputs.Find("dim"), keepdim = inputs.Find("keepdim");
  if (dim == inputs.size()) return Facts::OfTensor(self.dtype, {});
  if (!inputs.constant(dim) || !inputs.constant(keepdim)) return self.OnlyDType();
  const bool keeps = Scalar::From(inputs.Constant(keepdim)).ToBool();
  if (!self.has_rank()) return keeps ? self : self.OnlyDType();
  const Value& given = inputs.Constant(dim);
  Dims dims = given.is_none()         ? Dims()
              : given.is(Value::kInt) ? Dims{given.AsInt()}
                                      : given.AsInts();
  for (int64_t& each : dims) each = WrapDim(each, self.rank);
  Dims sizes;
  for (int64_t i = 0; i < self.rank; ++i) {
    const bool stays = !dims.empty() && std::ranges::count(dims, i) == 0;
    if (stays || keeps) sizes.push_back(stays ? self.sizes[i] : 1);
  }
  return Facts::OfTensor(self.dtype, sizes);
}

Dims BroadcastSizes(const Dims& a, const Dims& b) {
  if (a.size() < b.size()) return BroadcastSizes(b, a);
  Dims sizes = a;
  for (size_t i = 0; i < b.size(); ++i) {
    Size& size = sizes[a.size() - b.size() + i];
    if (b[i] == 1 || b[i] == size) continue;
    size = size == 1 || IsNumber(b[i]) ? b[i] : IsNumber(size) ? size : kUnknown;
  }
  return sizes;
}

Size ProductOfSizes(std::span<const Size> sizes) {
  Size product = 1;
  for (const Size size : sizes) {
    if (size == 1) continue;
    product = product == 1                          ? size
              : IsNumber(product) && IsNumber(size) ? CheckedMul(product, size)
                                                    : kUnknown;
  }
  return product;
}

}  // namespace ops
}  // namespace mrt
