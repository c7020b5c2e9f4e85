#include "cc/core/allocator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <new>

#if __has_feature(address_sanitizer)
#define MRT_RECYCLE_MEMORY 0  // Recycled or rounded-up blocks would hide stray accesses.
#else
#define MRT_RECYCLE_MEMORY 1
#endif

namespace mrt {
namespace {

constexpr std::align_val_t kBlockAlignment{Allocator::kAlignment};
constexpr int64_t kHeaderSize = Allocator::kAlignment;

// Four size classes to each power of two from 256 bytes up; 64-byte steps below that.
constexpr int kClassCount = 4 * 54;

constexpr int SizeClass(int64_t size) {
  const uint64_t last = std::max<int64_t>(size, 1) - 1;
  const int shift = std::max<int>(std::bit_width(last) - 3, 6);
  return 4 * (shift - 6) + static_cast<int>(last >> shift);
}

constexpr int64_t ClassSize(int size_class) {
  const int doublings = std::max(size_class / 4 - 1, 0);
  return int64_t{size_class - 4 * doublings + 1} << (doublings + 6);
}

static_assert(ClassSize(SizeClass(1)) == 64 && ClassSize(SizeClass(512)) == 512);
static_assert(ClassSize(SizeClass(513)) == 640 && ClassSize(SizeClass(1025)) == 1280);

// A large request may take a block of up to 8 times its size: that block is warm in the cache, and
// a network's shrinking activations then live in the few blocks that its first layers needed.
constexpr int kFirstLargeClass = SizeClass(16 << 10);
constexpr int kLargeClassReach = 12;

// Enough for the activations of a network, but not for tensors that a model goes on collecting.
constexpr int kMostOversizedBlocks = 8;

// The cache is emptied after this many calls in a row that each needed under half of it.
constexpr int kRoundsToShrink = 8;

struct FreeBlock {
  FreeBlock* next;
};

}  // namespace

class Allocator::Pool {
 public:
  explicit Pool(int64_t budget) : budget_(std::min<int64_t>(budget, PTRDIFF_MAX / 4)) {}

  void CheckAffordable(int64_t size) {
    const std::lock_guard lock(mutex_);
    CheckRoomFor(size);
    if (census_) claimed_bytes_ += size;
  }

  void SetCensus(const Census* census) {
    const std::lock_guard lock(mutex_);
    census_ = census;
    claimed_bytes_ = 0;
  }

  // Returns room for a header and `size` bytes, and sets the class to give it back with.
  void* Take(int64_t size, bool snugly, int& size_class) {
    const std::lock_guard lock(mutex_);
    CheckRoomFor(size);
    size_class = SizeClass(size);
    void* memory = TakeCached(size_class, snugly);
    if (!memory) {
      // Shapes that keep changing must not pile up blocks that nothing asks for again.
      const int64_t room =
          std::min(2 * statistics_.peak_live_bytes, budget_ - claimed_bytes_ - size);
      TrimTo(room - statistics_.live_bytes);
      const int64_t capacity = MRT_RECYCLE_MEMORY ? ClassSize(size_class) : size;
      memory = operator new(kHeaderSize + capacity, kBlockAlignment);
      ++statistics_.system_allocations;
    }
    statistics_.live_bytes += ClassSize(size_class);
    statistics_.peak_live_bytes = std::max(statistics_.peak_live_bytes, statistics_.live_bytes);
    oversized_blocks_ += size_class != SizeClass(size);
    round_demand_ = std::max(round_demand_, demand_ += size);
    return memory;
  }

  void GiveBack(void* memory, int64_t size, int size_class) noexcept {
    std::unique_lock lock(mutex_);
    statistics_.live_bytes -= ClassSize(size_class);
    oversized_blocks_ -= size_class != SizeClass(size);
    demand_ -= size;
    if (abandoned_ || !MRT_RECYCLE_MEMORY) {
      operator delete(memory, kBlockAlignment);
    } else {
      free_[size_class] = new (memory) FreeBlock{free_[size_class]};
      statistics_.cached_bytes += ClassSize(size_class);
    }
    DeleteIfUnused(lock);
  }

  void EndRound() noexcept {
    const std::lock_guard lock(mutex_);
    const int64_t demand = std::exchange(round_demand_, demand_);
    // No smaller call may come to shrink the cache, so a first outsized one does not fill it.
    const bool is_outsized = usual_demand_ > 0 && demand / 4 > usual_demand_;
    small_rounds_ = demand < usual_demand_ / 2 ? small_rounds_ + 1 : 0;
    usual_demand_ = std::max(usual_demand_, demand);
    if (small_rounds_ == kRoundsToShrink) usual_demand_ = demand;
    if (is_outsized || small_rounds_ == kRoundsToShrink) TrimTo(0);
  }

  void Trim() {
    const std::lock_guard lock(mutex_);
    TrimTo(0);
  }

  void Abandon() noexcept {
    std::unique_lock lock(mutex_);
    abandoned_ = true;
    TrimTo(0);
    DeleteIfUnused(lock);
  }

  Statistics statistics() {
    const std::lock_guard lock(mutex_);
    return statistics_;
  }

 private:
  void CheckRoomFor(int64_t size) {
    if (claimed_bytes_ > 0 && size > budget_ - statistics_.live_bytes - claimed_bytes_)
      claimed_bytes_ = census_->CountBytes();
    const int64_t in_use = statistics_.live_bytes + claimed_bytes_;
    MRT_REQUIRE(size >= 0 && size <= budget_ - in_use, kLimitExceeded, size,
                " more bytes would exceed the memory budget of ", budget_, " bytes, of which ",
                in_use, " are in use");
  }

  void* Pop(int size_class) {
    statistics_.cached_bytes -= ClassSize(size_class);
    return std::exchange(free_[size_class], free_[size_class]->next);
  }

  void* TakeCached(int& size_class, bool snugly) {
    const bool reaches =
        !snugly && size_class >= kFirstLargeClass && oversized_blocks_ < kMostOversizedBlocks;
    const int last = std::min(size_class + (reaches ? kLargeClassReach : 0), kClassCount - 1);
    for (int candidate = size_class; candidate <= last; ++candidate) {
      if (free_[candidate]) return Pop(size_class = candidate);
    }
    return nullptr;
  }

  void TrimTo(int64_t bytes) {
    for (int size_class = kClassCount; size_class-- > 0 && statistics_.cached_bytes > bytes;) {
      while (free_[size_class] && statistics_.cached_bytes > bytes) {
        operator delete(Pop(size_class), kBlockAlignment);
      }
    }
  }

  void DeleteIfUnused(std::unique_lock<std::mutex>& lock) {
    if (!abandoned_ || statistics_.live_bytes > 0) return;
    lock.unlock();
    delete this;
  }

  const int64_t budget_;
  std::mutex mutex_;
  bool abandoned_ = false;
  const Census* census_ = nullptr;
  int64_t claimed_bytes_ = 0;  // At least those of the live lists and strings.
  int oversized_blocks_ = 0;
  int small_rounds_ = 0;
  int64_t demand_ = 0;        // What the live storages asked for, whatever blocks they got.
  int64_t round_demand_ = 0;  // Its peak in this round,
  int64_t usual_demand_ = 0;  // and in those since the cache last shrank.
  Statistics statistics_;
  std::array<FreeBlock*, kClassCount> free_ = {};
};

// A storage that lives in the header of its own memory.
class Allocator::Block final : public Storage {
 public:
  Block(Pool* pool, int size_class, int64_t size)
      : Storage(reinterpret_cast<std::byte*>(this) + kHeaderSize, size, true),
        pool_(pool),
        size_class_(size_class) {}

  int64_t footprint() const override { return ClassSize(size_class_); }

 private:
  void Destroy() noexcept override {
    Pool* const pool = pool_;
    const int size_class = size_class_;
    const int64_t bytes = size();
    this->~Block();
    pool->GiveBack(this, bytes, size_class);
  }

  Pool* pool_;
  int size_class_;
};

Allocator::Allocator(int64_t budget) : pool_(new Pool(budget)) {}
Allocator::~Allocator() { pool_->Abandon(); }

Ref<Storage> Allocator::Take(int64_t size, bool snugly) {
  static_assert(sizeof(Block) <= kHeaderSize);
  int size_class;
  void* memory = pool_->Take(size, snugly, size_class);
  return Ref<Storage>::Adopt(new (memory) Block(pool_, size_class, size));
}

Ref<Storage> Allocator::Allocate(int64_t size) { return Take(size, false); }
Ref<Storage> Allocator::AllocateSnugly(int64_t size) { return Take(size, true); }
int64_t Allocator::SnugFootprint(int64_t size) { return ClassSize(SizeClass(size)); }
void Allocator::EndRound() noexcept { pool_->EndRound(); }
void Allocator::CheckAffordable(int64_t size) const { pool_->CheckAffordable(size); }
void Allocator::SetCensus(const Census* census) { pool_->SetCensus(census); }
void Allocator::Trim() { pool_->Trim(); }
Allocator::Statistics Allocator::statistics() const { return pool_->statistics(); }

}  // namespace mrt
