#include "cc/fuzz/arguments.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cc/core/scalar.h"
#include "cc/ops/copy/convert.h"

namespace mrt::fuzz {
namespace {

constexpr int64_t kOddInts[] = {INT64_MAX,
                                INT64_MIN,
                                INT64_MAX - 1,
                                INT64_MIN + 1,
                                INT32_MAX,
                                INT32_MIN,
                                int64_t{1} << 31,
                                int64_t{1} << 32,
                                int64_t{1} << 40,
                                int64_t{1} << 62,
                                1 << 16,
                                255,
                                -100,
                                64,
                                17};
constexpr double kOddFloats[] = {NAN,    INFINITY, -INFINITY, -0.0, 1e308, -1e308,
                                 5e-324, 1e-30,    3e38,      1e19, -1e19, 1e9};
constexpr int64_t kLengths[] = {2, 3, 1, 4, 0, 5, 6, 8, 9, 16, 17, 33};
constexpr const char* kWords[] = {"none",     "",          "tanh",        "sum",
                                  "mean",     "prod",      "amax",        "amin",
                                  "add",      "multiply",  "floor",       "trunc",
                                  "constant", "reflect",   "replicate",   "circular",
                                  "same",     "valid",     "nearest",     "linear",
                                  "lower",    "higher",    "midpoint",    "bilinear",
                                  "bicubic",  "area",      "left",        "right",
                                  "ortho",    "forward",   "fro",         "nuc",
                                  "L",        "U",         "reduced",     "complete",
                                  "r",        "ij",        "xy",          "gels",
                                  "gelsd",    "clamp",     "silu",        "gelu",
                                  "cpu",      "ij,jk->ik", "...ii->...i", "bi,bi",
                                  "ab...,a",  "{} {}",     "%d %s %5.2f", " a b\n\xc3\xa9 ",
                                  "\xff\xe2", "-12",       "1.5e3",       "a"};

bool Mentions(std::string_view name, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&](const char* word) { return name.find(word) != name.npos; });
}

const char* PackerOf(std::string_view name) {
  static constexpr std::pair<const char*, const char*> kPackers[] = {
      {"Conv2dPacked", "quantized::conv2d_prepack"},
      {"conv_transposed", "mrt::pack_transposed_layer"},
      {"conv_transpose", "quantized::conv_transpose2d_prepack"},
      {"Conv3dPacked", "quantized::conv3d_prepack"},
      {"LinearPacked", "quantized::linear_prepack"},
      {"EmbeddingPacked", "quantized::embedding_bag_prepack"},
      {"CellParams", "quantized::make_quantized_cell_params_dynamic"},
      {"TransposeConv2dOp", "prepacked::conv2d_transpose_clamp_prepack"},
      {"Conv2dOp", "prepacked::conv2d_clamp_prepack"},
      {"LinearOp", "prepacked::linear_clamp_prepack"},
      {"conv", "mrt::pack_conv2d"},
  };
  for (const auto& [word, packer] : kPackers) {
    if (Mentions(name, {word})) return packer;
  }
  return "mrt::pack_linear";
}

}  // namespace

ArgumentMaker::ArgumentMaker(std::string_view bytes, OperatorSet& operators, Context& context)
    : bytes_(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()),
      operators_(operators),
      context_(context) {
  dtype_ = OneIn(3) ? static_cast<DType>(Choose(kDTypeCount)) : DType::kFloat32;
  const bool is_square = !OneIn(2);
  const int64_t side = bytes_.PickValueInArray(kLengths);
  for (int rank = (Choose(6) + 2) % 6; rank > 0; --rank)
    sizes_.push_back(is_square ? side : bytes_.PickValueInArray(kLengths));
  list_length_ = 1 + Choose(3);
}

int64_t ArgumentMaker::MakeInt() {
  constexpr int64_t kPlain[] = {1, 1, 0, 2, 1, 0, -1, 3, 2, 4, -2, 5, 6, -3};
  return OneIn(8) ? bytes_.PickValueInArray(kOddInts) : bytes_.PickValueInArray(kPlain);
}

double ArgumentMaker::MakeFloat() {
  constexpr double kPlain[] = {0.5, 1, 0, 2, -1, 0.1, 1e-5, 3.5};
  return OneIn(6) ? bytes_.PickValueInArray(kOddFloats) : bytes_.PickValueInArray(kPlain);
}

Dims ArgumentMaker::MakeSizes() {
  Dims sizes = sizes_;
  switch (Choose(8)) {
    case 3:  // As a bias is.
      return {sizes.empty() ? 1 : sizes[Choose(sizes.size())]};
    case 4:
      sizes.resize(Choose(6), sizes.empty() ? 1 : sizes[0]);
      return sizes;
    case 5:
    case 6:
      if (!sizes.empty()) sizes[Choose(sizes.size())] = bytes_.PickValueInArray(kLengths);
      return sizes;
    case 7:
      sizes.resize(Choose(6));
      for (int64_t& size : sizes) size = bytes_.PickValueInArray(kLengths);
      return sizes;
    default:
      return sizes;
  }
}

// Exactly as large as it needs to be, so that the sanitizer sees any stray access.
Tensor ArgumentMaker::MakeStrided(DType dtype, const Dims& given_sizes) {
  Dims sizes = given_sizes;
  Dims order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  const int kind = sizes.empty() ? 0 : Choose(10);
  if (kind == 5 || kind == 6)
    std::rotate(order.begin() + Choose(order.size()) / 2, order.end() - 1, order.end());
  Dims strides = DenseStridesInOrder(sizes, order);
  if (kind >= 7) {
    const int dim = Choose(sizes.size());
    strides[dim] = kind == 7 ? 2 * strides[dim] : kind == 8 ? Choose(2) : 0;
    // Few bytes stand for very many elements, or for none.
    if (kind == 9) sizes[dim] = std::max<int64_t>(bytes_.PickValueInArray(kOddInts), 0);
    if (kind == 9 && OneIn(2)) sizes[Choose(sizes.size())] = 0;
  }
  int64_t count = ElementCount(sizes) == 0 ? 0 : 1;
  for (size_t dim = 0; dim < sizes.size() && count > 0; ++dim)
    count += (sizes[dim] - 1) * strides[dim];

  const Ref<Storage> storage = context_.allocator().Allocate(count * ElementSize(dtype));
  const bool is_real = IsFloating(dtype) || IsComplex(dtype);
  const Scalar odd = is_real ? Scalar(MakeFloat()) : Scalar(MakeInt());
  const int step = 1 + Choose(3), period = 2 + Choose(7);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t plain = i * step % period;
    ops::StoreScalar(i % 5 == 1 ? odd
                     : is_real  ? Scalar(0.75 * plain - 0.5)
                                : Scalar(plain),
                     dtype, storage->mutable_data() + i * ElementSize(dtype));
  }
  return {storage, dtype, sizes, strides};
}

Tensor ArgumentMaker::MakeTensor(std::string_view name) {
  DType dtype = dtype_;
  if (Mentions(op_->name(), {"quantized::"}) && !Mentions(op_->name(), {"dynamic", "embedding"}) &&
      !Mentions(name, {"bias", "B"}))
    dtype = Mentions(name, {"weight", "W"}) ? DType::kQInt8 : DType::kQUInt8;
  if (Mentions(name, {"ind", "offsets", "pivots", "lengths", "batch_sizes", "repeats"}))
    dtype = DType::kInt64;
  if (Mentions(name, {"mask", "condition"})) dtype = DType::kBool;
  if (OneIn(8)) dtype = static_cast<DType>(Choose(kDTypeCount));

  Tensor stored =
      MakeStrided(dtype == DType::kComplex32 ? DType::kInt32 : StoredDType(dtype), MakeSizes());
  Ref<Quantizer> quantizer;
  if (IsQuantized(dtype)) {
    quantizer = mrt::Make<Quantizer>();
    const bool per_channel = stored.rank() > 0 && stored.size(0) < 100 && OneIn(4);
    quantizer->scheme = per_channel ? Quantizer::kPerChannel : Quantizer::kPerTensor;
    quantizer->scales.assign(per_channel ? stored.size(0) : 1, MakeFloat());
    quantizer->zero_points.assign(quantizer->scales.size(),
                                  OneIn(16) ? MakeFloat() : static_cast<double>(MakeInt()));
  }
  return {stored.storage(), dtype, stored.sizes(), stored.strides(), 0, std::move(quantizer)};
}

Value ArgumentMaker::MakeList(const Type& element, std::string_view name) {
  if (element.kind == Type::kInt && OneIn(4)) return Value::NewIntList(MakeSizes());
  std::vector<Value> items(OneIn(3) ? Choose(9) : list_length_);
  for (Value& item : items) item = Make(element, name);
  return Value::NewList(std::move(items));
}

Value ArgumentMaker::MakePacked(std::string_view class_name) {
  const Operator* const caller = op_;
  const bool transposed = Mentions(op_->name(), {"quantized::conv_transpose"});
  const Operator& packer = *operators_.Find(PackerOf(transposed ? op_->name() : class_name));
  std::vector<Value> arguments = ArgumentsFor(packer);
  op_ = caller;
  return Call(packer, context_, std::move(arguments))[0];
}

Value ArgumentMaker::Make(const Type& type, std::string_view name) {
  switch (type.kind) {
    case Type::kNone:
      return {};
    case Type::kBool:
      return OneIn(2);
    case Type::kInt:
      return name == "dtype" && !OneIn(8) ? Choose(kDTypeCount) : MakeInt();
    case Type::kFloat:
      return MakeFloat();
    case Type::kComplex:
      return ComplexNumber{MakeFloat(), MakeFloat()};
    case Type::kNumber:
      return Make(*Type::Of(static_cast<Type::Kind>(Type::kBool + (1 + Choose(6)) % 4)), name);
    case Type::kString:
      return OneIn(4) ? bytes_.ConsumeRandomLengthString(24) : bytes_.PickValueInArray(kWords);
    case Type::kDevice:
      return Value::NewDevice();
    case Type::kTensor:
      return MakeTensor(name);
    case Type::kList:
      return MakeList(*type.elements[0], name);
    case Type::kOptional:
      return OneIn(2) ? Make(*type.elements[0], name) : Value();
    case Type::kTuple: {
      std::vector<Value> items;
      items.reserve(type.elements.size());
      for (const TypeRef& element : type.elements) items.push_back(Make(*element, name));
      return Value::NewTuple(std::move(items));
    }
    case Type::kDict: {
      Ref<Dict> dict = mrt::Make<Dict>();
      for (int count = Choose(4); count > 0; --count) {
        const Value key = Make(*type.elements[0], name);
        dict->Set(key, Make(*type.elements[1], name));
      }
      return dict;
    }
    default:
      if (type.name.starts_with("__torch__") || name == "packed")
        return MakePacked(type.name.empty() ? op_->name() : type.name);
      constexpr const char* kTypes[] = {"int",
                                        "Tensor",
                                        "str",
                                        "float",
                                        "NoneType",
                                        "List[int]",
                                        "List[Tensor]",
                                        "Tuple[Tensor, Optional[Tensor]]",
                                        "Dict[str, float]"};
      return Make(*Type::Parse(bytes_.PickValueInArray(kTypes)), name);
  }
}

std::vector<Value> ArgumentMaker::ArgumentsFor(const Operator& op) {
  op_ = &op;
  std::vector<Value> arguments;
  for (const Parameter& parameter : op.signature.parameters) {
    const bool by_default = parameter.default_value && !OneIn(3);
    const bool repeats = !arguments.empty() && arguments[0].is(Value::kTensor) &&
                         parameter.type->kind == Type::kTensor && OneIn(10);
    arguments.push_back(
        by_default ? *parameter.default_value
        : repeats  ? arguments[0]
                   : Make(OneIn(64) ? *Type::Of(Type::kAny) : *parameter.type, parameter.name));
  }
  for (int more = op.signature.variadic ? Choose(4) : 0; more > 0; --more)
    arguments.push_back(Make(*Type::Of(Type::kAny), ""));
  return arguments;
}

}  // namespace mrt::fuzz
