// Convolutions and matrix products.
#include <cmath>

#include "cc/formats/megengine/lowering.h"

namespace mrt::megengine {
namespace {

using wire::Activation;

struct Settings {
  Dims stride, padding, dilation;
  bool flipped;
  bool grouped;  // The filter then has a first axis for the groups.
  wire::Layout layout;
  Activation activation = Activation::Identity;
};

Settings SettingsOf(const Step& step) {
  const auto planar = [](const auto& p) {
    return Settings{{p.stride_h, p.stride_w}, {p.pad_h, p.pad_w}, {p.dilate_h, p.dilate_w},
                    p.flipped != 0,           p.grouped != 0,     p.layout};
  };
  if (const wire::ConvolutionT* p = step.parameters.AsConvolution()) return planar(*p);
  if (const wire::ConvBiasT* p = step.parameters.AsConvBias()) {
    Settings settings = planar(*p);
    settings.activation = p->activation;
    return settings;
  }
  const auto& p = step.get<wire::Convolution3DT>();
  MRT_REQUIRE(p.channels_last == 0, kUnsupported, "mrt lacks the layout NDHWC");
  return {{p.stride_d, p.stride_h, p.stride_w},
          {p.pad_d, p.pad_h, p.pad_w},
          {p.dilate_d, p.dilate_h, p.dilate_w},
          p.flipped != 0,
          p.grouped != 0,
          wire::Layout::NCHW};
}

// Sums of bytes are kept in 32 bits.
ElementType ProductType(const Step& step, ElementType a, ElementType b) {
  MRT_CHECK_FILE(a.is_quantized() == b.is_quantized(), "only one of its factors is quantized");
  if (step.output_type) return *step.output_type;
  if (IsFloating(a.stored) || step.kind == Kind::kDot) return a;
  return {DType::kInt32, a.scale * b.scale};
}

Symbol Factor(Builder& b, const Variable& factor, ElementType result) {
  const bool is_integer = !IsFloating(factor.type.stored) && !factor.type.is_quantized();
  return is_integer ? b.Cast(factor.symbol, result.stored) : b.Steps(factor);
}

class Convolution {
 public:
  Convolution(Builder& builder, const Step& step, const Variables& in)
      : b_(builder),
        in_(in),
        settings_(SettingsOf(step)),
        transposed_(step.kind == Kind::kTransposedConvolution),
        data_(in[transposed_ ? 1 : 0]),
        filter_(in[transposed_ ? 0 : 1]),
        bias_(step.kind == Kind::kConvBias && in.size() > 2 ? &in[2] : nullptr),
        type_(ProductType(step, data_.type, filter_.type)) {}

  Variable Lower() {
    if (SuitsByteKernels()) return OnBytes();
    const Symbol input = ToChannelsFirst(b_, Factor(b_, data_, type_), settings_.layout);
    const Symbol filter = AsPyTorchFilter(Factor(b_, filter_, type_));
    Symbol sums = b_.Call("aten::convolution", {input, filter, Value(), settings_.stride,
                                                settings_.padding, settings_.dilation, transposed_,
                                                OutputPadding(input, filter), Groups()});
    sums = FromChannelsFirst(b_, sums, settings_.layout);
    if (bias_) sums = b_.Call("aten::add.Tensor", {sums, b_.Steps(*bias_)});
    if (data_.type.is_quantized()) sums = b_.Call("aten::mul.Scalar", {sums, double{Unit()}});
    if (in_.size() == 4) sums = b_.Call("aten::add.Tensor", {sums, b_.Real(in_[3])});
    return b_.Store(Activated(sums), type_);
  }

 private:
  // What one step of a quantized sum, and of its bias, stands for.
  float Unit() const { return data_.type.scale * filter_.type.scale; }

  Argument Groups() { return settings_.grouped ? Argument(b_.Size(filter_.symbol, 0)) : 1; }

  Symbol AsPyTorchFilter(Symbol filter) {
    if (settings_.grouped) filter = b_.Call("aten::flatten.using_ints", {filter, 0, 1});
    filter = ToChannelsFirst(b_, filter, settings_.layout);
    if (!settings_.flipped) return filter;
    return b_.Call("aten::flip",
                   {filter, settings_.stride.size() == 2 ? Dims{2, 3} : Dims{2, 3, 4}});
  }

  // A third input has the shape that a transposed convolution must give.
  Argument OutputPadding(Symbol input, Symbol filter) {
    if (!transposed_ || in_.size() < 3) return Dims(settings_.stride.size(), 0);
    return b_.Call("megengine::output_padding",
                   {input, filter, ToChannelsFirst(b_, in_[2].symbol, settings_.layout),
                    settings_.stride, settings_.padding, settings_.dilation});
  }

  Symbol Activated(Symbol x) {
    switch (settings_.activation) {
      case Activation::Identity:
        return x;
      case Activation::Relu:
        return b_.Call("aten::relu", {x});
      case Activation::Sigmoid:
        return b_.Call("aten::sigmoid", {x});
      case Activation::HardSwish:
        return b_.Call("aten::hardswish", {x});
    }
    Fail(ErrorCode::kUnsupported, "its activation is unknown");
  }

  bool SuitsByteKernels() const {
    const auto is_qint8 = [](ElementType type) {
      return type.is_quantized() && type.stored == DType::kInt8;
    };
    const auto is_per_channel = [](const StoredTensor* bias) {
      return bias && bias->shape.size() == 4 && ElementCount(bias->shape) == bias->shape[1];
    };
    return is_qint8(data_.type) && is_qint8(filter_.type) && is_qint8(type_) && filter_.stored &&
           !transposed_ && settings_.layout == wire::Layout::NCHW && settings_.stride.size() == 2 &&
           in_.size() < 4 && settings_.activation <= Activation::Relu &&
           (!bias_ || is_per_channel(bias_->stored));
  }

  // The kernels round halves to even, and MegEngine away from zero. A factor that is larger in its
  // last bit moves exact halves that way.
  Variable OnBytes() {
    const auto with_scale = [&](Symbol integers, float scale) {
      return b_.Call("aten::_make_per_tensor_quantized_tensor", {integers, double{scale}, 0});
    };
    const float factor = std::nextafter(Unit() / type_.scale, INFINITY);
    Argument bias = Value();
    if (bias_) {
      const Symbol steps = b_.Call("aten::flatten.using_ints", {b_.Steps(*bias_)});
      bias = b_.Call("aten::mul.Scalar", {steps, double{factor}});
    }
    const Symbol packed =
        b_.Call("quantized::conv2d_prepack",
                {with_scale(AsPyTorchFilter(filter_.symbol), factor), bias, settings_.stride,
                 settings_.padding, settings_.dilation, Groups()});
    const bool relu = settings_.activation == Activation::Relu;
    const Symbol result = b_.Call(relu ? "quantized::conv2d_relu.new" : "quantized::conv2d.new",
                                  {with_scale(data_.symbol, 1), packed, 1.0, 0});
    return {b_.Call("aten::int_repr", {result}), type_};
  }

  Builder& b_;
  const Variables& in_;
  const Settings settings_;
  const bool transposed_;
  const Variable& data_;
  const Variable& filter_;
  const Variable* const bias_;
  const ElementType type_;
};

}  // namespace

Variable LowerConvolution(Builder& b, const Step& step, const Variables& in) {
  return Convolution(b, step, in).Lower();
}

Variable LowerMatrixMul(Builder& b, const Step& step, const Variables& in) {
  const ElementType type = ProductType(step, in[0].type, in[1].type);
  Symbol left = Factor(b, in[0], type), right = Factor(b, in[1], type);
  if (const wire::MatrixMulT* p = step.parameters.AsMatrixMul()) {
    MRT_REQUIRE(p->layout == wire::MatrixLayout::Plain, kUnsupported, "the layout ",
                wire::EnumNameMatrixLayout(p->layout),
                " was made for one accelerator. Dump the model again without it");
    if (p->transpose_a) left = b.Call("aten::transpose.int", {left, -2, -1});
    if (p->transpose_b) right = b.Call("aten::transpose.int", {right, -2, -1});
  }
  Symbol product =
      step.kind == Kind::kDot
          ? b.Call("aten::sum.dim_IntList",
                   {b.Call("aten::mul.Tensor", {left, right}), Dims{0}, true})
          : b.Call(step.kind == Kind::kMatrixMul ? "aten::mm" : "aten::bmm", {left, right});
  if (in[0].type.is_quantized())
    product = b.Call("aten::mul.Scalar", {product, double{in[0].type.scale * in[1].type.scale}});
  return b.Store(product, type);
}

}  // namespace mrt::megengine
