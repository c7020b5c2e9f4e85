// Sorting and selecting among the order keys of one lane of a tensor.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "cc/ops/engine/pacer.h"

namespace mrt::ops {

struct Ranked {
  bool operator<(const Ranked& other) const {
    return key != other.key ? key < other.key : index < other.index;
  }

  int64_t key;
  int64_t index;
};

// The elements along the dimension at one place, in rising order of their keys and then indices.
class Lane {
 public:
  Lane(Context& context, int64_t length, bool descending)
      : context_(context), pacer_(context), length_(length), flip_(descending ? -1 : 0) {}

  void MoveTo(const int64_t* keys) { keys_ = keys; }

  // Of the elements that have this key, how many there are, and the first.
  int64_t Count(int64_t key) const { return std::count(keys_, keys_ + length_, key); }
  Ranked* Find(int64_t key) {
    return Unsorted().data() + (std::find(keys_, keys_ + length_, key) - keys_);
  }

  Ranked* Sorted() {
    const std::span<Ranked> ranked = Unsorted();
    if (length_ >= kLong) return SortedByDigits(ranked.data());
    std::sort(ranked.begin(), ranked.end(), Less());
    return ranked.data();
  }

  Ranked* Nth(int64_t n) {
    std::span<Ranked> ranked = Unsorted();
    while (ranked.size() >= kLong) {
      const Digits digits(ranked);
      if (digits.high == 0) return &ranked[n];
      ranked = BucketOfNth(ranked, digits, n);
    }
    std::nth_element(ranked.begin(), ranked.begin() + n, ranked.end(), Less());
    return &ranked[n];
  }

  // Sorted. Candidates are thinned out now and then, and most elements fail one comparison.
  Ranked* First(int64_t count) {
    if (count <= 8) return FirstFew(count);
    if (count > length_ / 16) return Sorted();
    const int64_t room = 2 * count + 8;
    Ranked* const kept = Room(ranked_, room);
    int64_t size = 0;
    for (; size < count; ++size) kept[size] = At(size);
    int64_t bar = std::max_element(kept, kept + count)->key;
    pacer_.Repeat(length_ - count, [&, keys = keys_ + count, flip = flip_](int64_t i) {
      if ((keys[i] ^ flip) >= bar) [[likely]]
        return;
      kept[size++] = At(count + i);
      if (size < room) return;
      std::nth_element(kept, kept + count - 1, kept + size, Less());
      bar = kept[count - 1].key;
      size = count;
    });
    std::sort(kept, kept + size, Less());
    return kept;
  }

  int64_t length() const { return length_; }

 private:
  struct Order {
    bool operator()(const Ranked& a, const Ranked& b) const {
      pacer.Count();
      return a < b;
    }
    Pacer& pacer;
  };

  // The bits in which keys differ, once the least is taken off.
  struct Digits {
    explicit Digits(std::span<const Ranked> ranked)
        : least(std::ranges::min(ranked, {}, &Ranked::key).key) {
      uint64_t varying = 0;
      for (const Ranked& element : ranked) varying |= element.key - least;
      low = std::countr_zero(varying);
      high = std::bit_width(varying);
    }

    uint64_t least;
    int low;
    int high;
  };

  static constexpr int64_t kLong = 96;  // From here on, digits beat comparisons.
  static constexpr int kWidestDigit = 9;

  std::span<Ranked> Unsorted() {
    Ranked* const ranked = Room(ranked_, length_);
    pacer_.Repeat(length_, [&](int64_t i) { ranked[i] = At(i); });
    return {ranked, ranked + length_};
  }

  // By insertion.
  Ranked* FirstFew(int64_t count) {
    Ranked* const kept = Room(ranked_, count);
    pacer_.Repeat(length_, [=, keys = keys_, flip = flip_](int64_t i) {
      const int64_t key = keys[i] ^ flip;
      if (i >= count && key >= kept[count - 1].key) return;
      int64_t place = std::min(i, count - 1);
      for (; place > 0 && key < kept[place - 1].key; --place) kept[place] = kept[place - 1];
      kept[place] = {key, i};
    });
    return kept;
  }

  // Keeps the elements whose highest digit is that of the nth, and makes `n` count among those.
  std::span<Ranked> BucketOfNth(std::span<Ranked> ranked, Digits digits, int64_t& n) {
    const int shift = std::max(digits.high - kWidestDigit, 0);
    const auto digit = [=](Ranked element) { return (element.key - digits.least) >> shift; };
    int64_t counts[1 << kWidestDigit] = {};
    pacer_.Repeat(std::ssize(ranked), [&](int64_t i) { ++counts[digit(ranked[i])]; });
    uint64_t wanted = 0;
    while (n >= counts[wanted]) n -= counts[wanted++];
    size_t kept = 0;
    pacer_.Repeat(std::ssize(ranked), [&](int64_t i) {
      const Ranked element = ranked[i];
      ranked[kept] = element;
      kept += digit(element) == wanted ? 1 : 0;
    });
    return ranked.first(kept);
  }

  Order Less() { return {pacer_}; }
  Ranked At(int64_t index) const { return {keys_[index] ^ flip_, index}; }

  // Every lane of one operator asks for the same size.
  Ranked* Room(Scratch<Ranked>& scratch, int64_t size) {
    if (!scratch.data()) scratch = context_.AllocateScratch<Ranked>(size);
    return scratch.data();
  }

  // A radix sort.
  Ranked* SortedByDigits(Ranked* from) {
    const Digits digits({from, from + length_});
    if (digits.high == 0) return from;
    const int bits = digits.high - digits.low;
    const int width = DivideRoundingUp(bits, DivideRoundingUp(bits, kWidestDigit));
    Ranked* to = Room(spare_, length_);
    for (int shift = digits.low; shift < digits.high; shift += width, std::swap(from, to)) {
      const auto digit = [=](Ranked element) {
        return (element.key - digits.least) >> shift & ((1U << width) - 1);
      };
      int64_t places[1 << kWidestDigit];
      std::fill_n(places, 1 << width, 0);
      pacer_.Repeat(length_, [&](int64_t i) { ++places[digit(from[i])]; });
      std::exclusive_scan(places, places + (1 << width), places, int64_t{0});
      pacer_.Repeat(length_, [&](int64_t i) { to[places[digit(from[i])]++] = from[i]; });
    }
    return from;
  }

  Context& context_;
  Pacer pacer_;
  int64_t length_;
  int64_t flip_;
  const int64_t* keys_ = nullptr;
  Scratch<Ranked> ranked_;
  Scratch<Ranked> spare_;
};

}  // namespace mrt::ops
