#include "cc/core/storage.h"

namespace mrt {
namespace {

class BorrowedStorage final : public Storage {
 public:
  BorrowedStorage(Bytes bytes, bool writable)
      : Storage(bytes.data(), bytes.size(), writable), original_(std::move(bytes)) {}

  int64_t footprint() const override { return 0; }

 private:
  std::byte* Detach() override {
    copy_ = Bytes::CopyOf(original_.view());
    return reinterpret_cast<std::byte*>(const_cast<char*>(copy_.data()));
  }

  Bytes original_;  // Kept after a write too: an operator may still be reading from it.
  Bytes copy_;
};

}  // namespace

Ref<Storage> Storage::CopyOnWrite(Bytes bytes) {
  return Make<BorrowedStorage>(std::move(bytes), false);
}

Ref<Storage> Storage::Writable(Bytes bytes) {
  return Make<BorrowedStorage>(std::move(bytes), true);
}

void Storage::PrepareWrite() {
  MRT_REQUIRE(!is_frozen(), kUnsupported,
              "cannot write to a tensor that the model shares between sessions");
  data_ = Detach();
  writable_ = true;
}

}  // namespace mrt
