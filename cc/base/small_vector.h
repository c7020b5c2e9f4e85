#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <type_traits>

namespace mrt {

// A vector of plain values whose first kInline items need no allocation.
template <typename T, size_t kInline>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  SmallVector() = default;
  explicit SmallVector(size_t count, T value = T()) { resize(count, value); }
  SmallVector(std::initializer_list<T> items) { append(items.begin(), items.end()); }
  template <std::forward_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    append(first, last);
  }

  SmallVector(const SmallVector& other) { *this = other; }
  SmallVector(SmallVector&& other) noexcept { Take(other); }
  ~SmallVector() { Free(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this == &other) return *this;
    if (is_inline() && other.is_inline()) {
      std::memcpy(inline_, other.inline_, sizeof inline_);  // A fixed size needs no call.
      size_ = other.size_;
    } else {
      clear();
      append(other.begin(), other.end());
    }
    return *this;
  }

  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this == &other) return *this;
    Free();
    Take(other);
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  T& front() { return data_[0]; }
  T& back() { return data_[size_ - 1]; }
  const T* data() const { return data_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  const T& operator[](size_t index) const { return data_[index]; }
  const T& front() const { return data_[0]; }
  const T& back() const { return data_[size_ - 1]; }

  void clear() { size_ = 0; }
  void pop_back() { --size_; }

  void push_back(T value) {
    reserve(size_ + 1);
    data_[size_++] = value;
  }

  template <std::forward_iterator Iterator>
  void append(Iterator first, Iterator last) {
    reserve(size_ + std::distance(first, last));
    for (; first != last; ++first) data_[size_++] = *first;
  }

  void insert(const T* position, T value) {
    const ptrdiff_t index = position - data_;
    push_back(value);
    std::rotate(data_ + index, end() - 1, end());
  }

  void erase(T* position) {
    std::copy(position + 1, end(), position);
    --size_;
  }

  void resize(size_t count, T value = T()) {
    reserve(count);
    for (size_t i = size_; i < count; ++i) data_[i] = value;
    size_ = count;
  }

  void reserve(size_t count) {
    if (count > capacity_) [[unlikely]]
      Grow(count);
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](T x, T y) { return x == y; });
  }

 private:
  bool is_inline() const { return data_ == inline_; }

  void Free() {
    if (!is_inline()) delete[] data_;
  }

  [[gnu::noinline]] void Grow(size_t count) {
    const size_t capacity = std::max(count, 2 * capacity_);
    T* grown = new T[capacity];
    std::copy(begin(), end(), grown);
    Free();
    data_ = grown;
    capacity_ = capacity;
  }

  void Take(SmallVector& other) {
    std::memcpy(inline_, other.inline_, sizeof inline_);
    data_ = other.is_inline() ? inline_ : other.data_;
    size_ = other.size_;
    capacity_ = other.capacity_;
    other.data_ = other.inline_;
    other.size_ = 0;
    other.capacity_ = kInline;
  }

  T* data_ = inline_;
  size_t size_ = 0;
  size_t capacity_ = kInline;
  T inline_[kInline];
};

}  // namespace mrt
