#include "cc/core/tensor.h"

#include "cc/base/arithmetic.h"

namespace mrt {
namespace {

// Dimensions of size 1 have no say: their stride is never used.
bool HasStrides(const Dims& sizes, const Dims& strides, const Dims& expected) {
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] != 1 && strides[i] != expected[i]) return false;
  }
  return true;
}

// Dense strides are the partial products of the sizes, in some order.
bool HasNoGaps(const Dims& sizes, const Dims& strides, int64_t numel) {
  for (int64_t covered = 1; covered < numel;) {
    size_t next = 0;
    while (next < sizes.size() && (sizes[next] == 1 || strides[next] != covered)) ++next;
    if (next == sizes.size()) return false;
    covered *= sizes[next];
  }
  return true;
}

void CheckQuantizer(const Native* attachment, DType dtype, const Dims& sizes) {
  const auto* quantizer = dynamic_cast<const Quantizer*>(attachment);
  MRT_CHECK(quantizer, "a ", dtype, " tensor needs a scale and a zero point");
  size_t channels = 1;
  if (quantizer->scheme != Quantizer::kPerTensor) {
    MRT_CHECK(quantizer->axis >= 0 && quantizer->axis < std::ssize(sizes), "quantization axis ",
              quantizer->axis, " is out of range for shape ", sizes);
    channels = sizes[quantizer->axis];
  }
  MRT_CHECK(quantizer->scales.size() == channels && quantizer->zero_points.size() == channels,
            "a quantized tensor of shape ", sizes, " needs ", channels, " scales and zero points");
}

}  // namespace

Ref<const Quantizer> Quantizer::PerTensor(double scale, int64_t zero_point) {
  Ref<Quantizer> quantizer = Make<Quantizer>();
  quantizer->scales = {scale};
  quantizer->zero_points = {static_cast<double>(zero_point)};
  return quantizer;
}

Tensor::Tensor(Ref<Storage> storage, DType dtype, const Dims& sizes, const Dims& strides,
               int64_t offset, Ref<const Native> attachment) {
  const int64_t numel = ElementCount(sizes);
  MRT_CHECK(sizes.size() == strides.size() && offset >= 0, "shape ", sizes,
            " does not go with strides ", strides, " and offset ", offset);
  int64_t last = offset;
  int64_t row_major_stride = 1;
  bool row_major = true;
  for (size_t i = sizes.size(); i-- > 0;) {
    MRT_CHECK(strides[i] >= 0, "strides ", strides, " are negative");
    if (sizes[i] <= 1) continue;
    last = CheckedAdd(last, CheckedMul(sizes[i] - 1, strides[i]));
    row_major &= strides[i] == row_major_stride;
    row_major_stride *= sizes[i];
  }
  const int64_t end = CheckedMul(CheckedAdd(last, 1), ElementSize(dtype));
  MRT_CHECK(numel == 0 || end <= storage->size(), "a ", dtype, " tensor of shape ", sizes,
            ", strides ", strides, " and offset ", offset, " needs ", end,
            " bytes, but its storage has ", storage->size());
  const auto address = reinterpret_cast<uintptr_t>(storage->data());
  MRT_CHECK((address & (ElementSize(RealDType(dtype)) - 1)) == 0, "the data of a ", dtype,
            " tensor is not aligned to its elements");
  if (IsQuantized(dtype)) CheckQuantizer(attachment.get(), dtype, sizes);

  row_major |= numel == 0;
  if (numel == 0) offset = std::min(offset, storage->size() / ElementSize(dtype));
  impl_ = Make<Impl>(Description{dtype, row_major, row_major || HasNoGaps(sizes, strides, numel),
                                 std::move(storage), offset, numel, sizes, strides,
                                 std::move(attachment)});
}

Tensor Tensor::Allocate(Allocator& allocator, DType dtype, const Dims& sizes, const Dims& strides,
                        Ref<const Native> attachment) {
  const int64_t size = CheckedMul(ElementCount(sizes), ElementSize(dtype));
  return {allocator.Allocate(size), dtype, sizes, strides, 0, std::move(attachment)};
}

int64_t Tensor::SpanInBytes() const {
  if (numel() == 0) return 0;
  int64_t last = 0;
  for (int64_t dim = 0; dim < rank(); ++dim) last += (sizes()[dim] - 1) * strides()[dim];
  return (last + 1) * element_size();
}

size_t Tensor::DimIndex(int64_t dim) const {
  MRT_CHECK(rank() > 0, "dimension ", dim, " is out of range for a 0-d tensor");
  return WrapDim(dim, rank());
}

void Tensor::CheckStoredAs(DType stored) const {
  MRT_CHECK(StoredDType(dtype()) == stored, "expected a ", stored, " tensor, but got ", *this);
}

const Quantizer& Tensor::quantizer() const {
  MRT_CHECK(IsQuantized(dtype()), "expected a quantized tensor, but got ", *this);
  return static_cast<const Quantizer&>(*attachment());
}

bool Tensor::IsContiguous(MemoryFormat format) const {
  if (format == MemoryFormat::kRowMajor || format == MemoryFormat::kPreserve) return IsContiguous();
  return rank() == (format == MemoryFormat::kChannelsLast ? 4 : 5) &&
         HasStrides(sizes(), strides(), DenseStrides(sizes(), format));
}

MemoryFormat Tensor::SuggestedFormat() const {
  // Channels-last means that strides grow from the channels through the space to the batch.
  // Whatever could be read either way is row-major.
  if ((rank() != 4 && rank() != 5) || numel() == 0 || strides()[1] == 0) {
    return MemoryFormat::kRowMajor;
  }
  int64_t least = strides()[1] * sizes()[1];
  for (int64_t dim = rank() - 1; dim >= 2; --dim) {
    if (strides()[dim] < least) return MemoryFormat::kRowMajor;
    least = strides()[dim] * sizes()[dim];
  }
  if (strides()[0] < least || least == strides()[1]) return MemoryFormat::kRowMajor;
  return rank() == 4 ? MemoryFormat::kChannelsLast : MemoryFormat::kChannelsLast3d;
}

Tensor Tensor::View(const Dims& sizes, const Dims& strides, int64_t offset) const {
  if (!IsQuantized(dtype())) return {storage(), dtype(), sizes, strides, offset};
  MRT_CHECK(quantizer().scheme == Quantizer::kPerTensor ||
                (sizes == this->sizes() && strides == this->strides() && offset == this->offset()),
            "a tensor that is quantized per channel cannot be viewed in another shape");
  return {storage(), dtype(), sizes, strides, offset, attachment()};
}

Tensor Tensor::BroadcastTo(const Dims& shape) const {
  if (shape == sizes()) return *this;
  const int64_t added = std::ssize(shape) - rank();
  Dims broadcast(shape.size(), 0);
  for (int64_t dim = 0; dim < rank(); ++dim) {
    MRT_CHECK(added >= 0 && (sizes()[dim] == shape[added + dim] || sizes()[dim] == 1), "shape ",
              sizes(), " cannot be broadcast to ", shape);
    if (sizes()[dim] == shape[added + dim]) broadcast[added + dim] = strides()[dim];
  }
  return View(shape, broadcast, offset());
}

void Tensor::Rebind(const Tensor& other) const {
  MRT_REQUIRE(!impl_->is_frozen(), kUnsupported,
              "cannot reshape a tensor that the model shares between sessions");
  static_cast<Description&>(impl()) = Description(other.impl());
}

void AppendText(std::string& out, const Tensor& tensor) {
  out += Concat(tensor.dtype(), tensor.sizes());
}

}  // namespace mrt
