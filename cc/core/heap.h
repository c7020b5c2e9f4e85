// Reference counting for everything that a Value can point to.
#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace mrt {

class HeapObject {
 public:
  HeapObject() = default;
  HeapObject(const HeapObject&) = delete;
  HeapObject& operator=(const HeapObject&) = delete;

  void Retain() const { references_.fetch_add(1, std::memory_order_relaxed); }
  void Release() const noexcept;
  int32_t references() const { return references_.load(std::memory_order_acquire); }
  bool is_unique() const { return references() == 1; }

  // Frozen objects are shared between sessions, and refuse every write.
  bool is_frozen() const { return frozen_; }
  void Freeze() const {
    if (!frozen_) frozen_ = true;  // Other threads may be reading an object that is frozen already.
  }

 protected:
  virtual ~HeapObject() = default;
  virtual void Destroy() noexcept { delete this; }

  // Drops one reference, and returns whether it was the last.
  bool Unreference() const noexcept {
    return is_unique() || references_.fetch_sub(1, std::memory_order_acq_rel) == 1;
  }

 private:
  mutable std::atomic<int32_t> references_ = 1;
  mutable bool frozen_ = false;
};

template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  Ref(const Ref& other) : Ref(Share(other.object_)) {}
  Ref(Ref&& other) noexcept : object_(other.Leak()) {}
  template <typename U>
    requires std::is_convertible_v<U*, T*>
  Ref(Ref<U> other) : object_(other.Leak()) {}
  ~Ref() {
    if (object_) object_->Release();
  }

  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  // Takes over a reference that the caller holds.
  static Ref Adopt(T* object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }

  static Ref Share(T* object) {
    if (object) object->Retain();
    return Adopt(object);
  }

  // Hands the reference to the caller.
  T* Leak() { return std::exchange(object_, nullptr); }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

template <typename T, typename... Args>
Ref<T> Make(Args&&... args) {
  return Ref<T>::Adopt(new T(std::forward<Args>(args)...));
}

// Immutable C++ data that rides on a tensor or an object, such as packed weights.
class Native : public HeapObject {};

}  // namespace mrt
