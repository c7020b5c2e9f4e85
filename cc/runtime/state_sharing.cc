// The part of State that lets a session and its snapshots read the same bytes.
#include "cc/runtime/state.h"

namespace mrt {
namespace {

// Unlike Storage::CopyOnWrite, it can hand on its present bytes without those that it began with.
// Otherwise each snapshot would keep all earlier ones alive.
class SharedStorage final : public Storage {
 public:
  explicit SharedStorage(Bytes bytes)
      : Storage(bytes.data(), bytes.size(), false), first_(bytes), present_(std::move(bytes)) {}

  const Bytes& present() const { return present_; }
  int64_t footprint() const override { return 0; }

 private:
  std::byte* Detach() override {
    present_ = Bytes::CopyOf(first_.view());
    return reinterpret_cast<std::byte*>(const_cast<char*>(present_.data()));
  }

  Bytes first_;  // Kept after a write too: an operator may still be reading from it.
  Bytes present_;
};

}  // namespace

// A new storage on the bytes of each old one.
class State::Sharing {
 public:
  struct Share {
    std::shared_ptr<Ref<Storage>> source;  // One reference, however many need it.
    Ref<Storage> view;
    bool is_callers;  // It may be memory that an app has lent with an argument.
  };

  explicit Sharing(const State& state) {
    next.is_thawed_ = state.is_thawed_;
    for (const auto& [original, copy] : state.storages_) {
      next.storages_[original] = ViewOf(copy);
      shares[copy.get()].is_callers = false;
    }
    state.CarryInto(next, [&](const Value& value) -> Value {
      if (value.identity()->is_frozen()) return value;
      const Tensor& tensor = value.AsTensor();
      const Ref<Storage>& storage = tensor.storage();
      return Tensor(storage->is_frozen() ? storage : ViewOf(storage), tensor.dtype(),
                    tensor.sizes(), tensor.strides(), tensor.offset(), tensor.attachment());
    });
  }

  State next;
  std::unordered_map<const Storage*, Share> shares;

 private:
  const Ref<Storage>& ViewOf(const Ref<Storage>& storage) {
    Share& share = shares[storage.get()];
    if (share.view) return share.view;
    const auto* shared = dynamic_cast<const SharedStorage*>(storage.get());
    share.source = std::make_shared<Ref<Storage>>(storage);
    share.is_callers = !shared && !storage->is_allocated();
    share.view = Make<SharedStorage>(
        shared ? shared->present() : Bytes(storage->data(), storage->size(), share.source));
    return share.view;
  }
};

State State::Shared() const { return std::move(Sharing(*this).next); }

// Once the old values are gone, whatever still refers to a storage is outside the state.
void State::Isolate() {
  Sharing sharing(*this);
  *this = std::move(sharing.next);
  for (const auto& [storage, share] : sharing.shares) {
    if (share.is_callers || !storage->is_unique()) share.view->mutable_data();
  }
}

}  // namespace mrt
