# Operators that a model needs although its code does not name them. If a selection has one whose
# name, without its overload, matches a pattern under `with`, it gets those under `add` too.
# Compiled models name all that they need, so these rules pass them by.

# Bytecode has instructions for these, which PyTorch's lists therefore leave out.
- with: ["*"]
  add:
    - aten::__getitem__.Dict_str
    - aten::__is__
    - aten::__isnot__
    - aten::__not__
    - aten::dim
    - aten::format
    - prim::NumToTensor.Scalar
    - prim::RaiseException
    - prim::TupleIndex
    - prim::device
    - prim::dtype
    - prim::is_cuda
    - prim::tolist

# What the source importer makes of the numbers of a trace.
- with: [aten::add, aten::div, aten::mul, aten::sub]
  add: [aten::add.Scalar, aten::div.Scalar, aten::mul.Scalar, aten::sub.Scalar]

# What the passes emit.
- with: [aten::_convolution, aten::conv1d, aten::conv2d, aten::convolution, prepacked::conv2d_*]
  add:
    - aten::squeeze.dim
    - aten::unsqueeze
    - mrt::conv2d
    - mrt::conv2d_chain
    - mrt::conv2d_gated
    - mrt::pack_conv2d
    - mrt::restore_conv2d
    - mrt::winograd.conv2d
    - mrt::winograd.convolution
    - mrt::winograd.padding
- with: [aten::addmm, aten::linear, aten::matmul, aten::mm, prepacked::linear_*]
  add: [mrt::linear, mrt::pack_linear, mrt::restore_linear]
- with: [aten::_native_multi_head_attention, aten::_transformer_encoder_layer_fwd, aten::gru*, aten::lstm*, aten::rnn_*]
  add: [mrt::pack_linear, mrt::restore_linear]
- with: [aten::_unsafe_view, aten::view, aten::view_as]
  add: [aten::reshape, aten::reshape_as]
- with: [aten::batch_norm]
  add: [aten::ne.int, aten::size]

# What builds the objects that hold packed weights.
- with: ["prepacked::*"]
  add:
    - xnnpack::Conv2dOpContext.__setstate__
    - xnnpack::LinearOpContext.__setstate__
    - xnnpack::TransposeConv2dOpContext.__setstate__
- with: [quantized::conv*]
  add:
    - mrt::restore_byte_layer
    - quantized::Conv2dPackedParamsBase.__setstate__
    - quantized::Conv3dPackedParamsBase.__setstate__
- with: [aten::quantized_*, quantized::linear*, quantized::*quantized_*]
  add:
    - mrt::restore_byte_layer
    - mrt::restore_linear
    - quantized::LinearPackedParamsBase.__setstate__
- with: [aten::quantized_gru, aten::quantized_lstm]
  add: [rnn::CellParamsBase.__setstate__]
- with: [quantized::embedding_*]
  add: [quantized::EmbeddingPackedParamsBase.__setstate__]
