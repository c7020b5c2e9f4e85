#pragma once

#include <cstdint>

#include "cc/core/storage.h"

namespace mrt {

// Hands out storages under a budget and recycles their memory, so that a model whose shapes repeat
// asks the system for none. Storages may outlive the allocator, and be released on any thread.
class Allocator {
 public:
  static constexpr int64_t kAlignment = 64;

  struct Statistics {
    int64_t live_bytes = 0;
    int64_t peak_live_bytes = 0;
    int64_t cached_bytes = 0;
    int64_t system_allocations = 0;
  };

  explicit Allocator(int64_t budget = INT64_MAX);
  Allocator(const Allocator&) = delete;
  ~Allocator();

  // The contents are unspecified.
  Ref<Storage> Allocate(int64_t size);

  // For what may live long: Allocate may lend a block that is several times too large.
  Ref<Storage> AllocateSnugly(int64_t size);
  static int64_t SnugFootprint(int64_t size);

  // Tells how many bytes of lists, strings and their kin are alive. Any thread that allocates may
  // ask, so no operator may change a container while its workers run.
  class Census {
   public:
    virtual int64_t CountBytes() const = 0;

   protected:
    ~Census() = default;
  };

  // Throws unless `size` more bytes would fit: for lists and strings, which are not storages.
  // Nothing reports their release, so with a census, all count as alive until they would exceed
  // the budget, and it is then asked. Without one, each is judged alone.
  void CheckAffordable(int64_t size) const;
  void SetCensus(const Census* census);

  // Returns the recycled memory to the system.
  void Trim();

  // Marks the end of a call. What only an outsized one needed is then returned by itself.
  void EndRound() noexcept;

  Statistics statistics() const;

 private:
  class Block;
  class Pool;

  Ref<Storage> Take(int64_t size, bool snugly);

  Pool* pool_;  // Deletes itself once the allocator and all of its storages are gone.
};

}  // namespace mrt
