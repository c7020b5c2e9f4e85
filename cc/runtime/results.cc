#include "cc/runtime/results.h"

#include <map>

#include "cc/base/limits.h"
#include "cc/core/rebuild.h"
#include "cc/ops/copy/copy.h"

namespace mrt {
namespace {

class Exporter {
 public:
  Exporter(Context& context, bool detach, bool keep_strides)
      : context_(context), detach_(detach), keep_strides_(keep_strides) {}

  // `exclusive` says that no container on the way here is shared.
  Value Export(const Value& value, bool exclusive) {
    if (!value.is_container() && !value.is(Value::kTensor)) return value;
    const NestingGuard guard(depth_, "the result");
    if (value.identity()->is_unique()) return Convert(value, exclusive);
    if (const auto found = copies_.find(value.identity()); found != copies_.end())
      return found->second;
    return copies_.emplace(value.identity(), Convert(value, false)).first->second;
  }

 private:
  Value Convert(const Value& value, bool exclusive) {
    if (value.is_container())
      return Rebuild(value, [&](const Value& item) { return Export(item, exclusive); });
    const Tensor& tensor = value.AsTensor();
    const Storage& storage = *tensor.storage();
    // A result may be kept for long, so it must not hold much more memory than it shows.
    const int64_t bytes = tensor.numel() * tensor.element_size();
    const bool is_ours = exclusive && storage.is_unique() && storage.is_allocated() &&
                         !storage.is_frozen() &&
                         storage.footprint() <= Allocator::SnugFootprint(bytes);
    if ((is_ours || !detach_) && (keep_strides_ || tensor.IsContiguous())) {
      // A dimension of size 1 may have any stride; callers expect the usual one.
      const bool is_plain = keep_strides_ || tensor.strides() == DenseStrides(tensor.sizes());
      return is_plain ? tensor
                      : Tensor(tensor.storage(), tensor.dtype(), tensor.sizes(),
                               DenseStrides(tensor.sizes()), tensor.offset(), tensor.attachment());
    }
    const Dims& sizes = tensor.sizes();
    const Dims strides = !keep_strides_ ? DenseStrides(sizes)
                         : tensor.IsDense()
                             ? tensor.strides()
                             : DenseStridesInOrder(sizes, MemoryOrder(sizes, tensor.strides()));
    Tensor copy(context_.allocator().AllocateSnugly(bytes), tensor.dtype(), sizes, strides, 0,
                tensor.attachment());
    ops::Copy(context_, tensor, copy);
    return copy;
  }

  Context& context_;
  const bool detach_;
  const bool keep_strides_;
  std::map<const HeapObject*, Value> copies_;
  int depth_ = 0;
};

}  // namespace

Value Detach(Context& context, const Value& value, bool keep_strides) {
  return Exporter(context, true, keep_strides).Export(value, true);
}

Value RowMajor(Context& context, const Value& value) {
  return Exporter(context, false, false).Export(value, true);
}

}  // namespace mrt
