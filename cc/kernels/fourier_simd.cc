#include "cc/kernels/fourier.h"

#include "cc/kernels/simd.h"

MRT_BEGIN_TIER
namespace {

// A complex number of each of kWidth sequences.
template <typename T, int kWidth>
struct Numbers {
  using Lanes __attribute__((ext_vector_type(kWidth), aligned(alignof(T)))) = T;

  static HWY_INLINE Numbers At(SplitComplex<T> from) {
    return {*reinterpret_cast<const Lanes*>(from.real),
            *reinterpret_cast<const Lanes*>(from.imaginary)};
  }
  HWY_INLINE void StoreAt(SplitComplex<T> to) const {
    *reinterpret_cast<Lanes*>(to.real) = real;
    *reinterpret_cast<Lanes*>(to.imaginary) = imaginary;
  }

  HWY_INLINE Numbers operator+(const Numbers& other) const {
    return {real + other.real, imaginary + other.imaginary};
  }
  HWY_INLINE Numbers operator-(const Numbers& other) const {
    return {real - other.real, imaginary - other.imaginary};
  }
  HWY_INLINE Numbers operator*(T factor) const { return {real * factor, imaginary * factor}; }
  HWY_INLINE Numbers Times(SplitComplex<T> root) const {
    const T cosine = *root.real, sine = *root.imaginary;
    return {real * cosine - imaginary * sine, real * sine + imaginary * cosine};
  }
  HWY_INLINE Numbers TimesMinusI() const { return {imaginary, -real}; }
  HWY_INLINE Numbers Conjugate() const { return {real, -imaginary}; }

  Lanes real;
  Lanes imaginary;
};

// A kRadix of 0 serves any odd radix.
template <int kRadix, int kWidth, typename T>
HWY_INLINE void Butterfly(const FourierPass<T>& pass, int64_t element, int64_t sequence) {
  using Z = Numbers<T, kWidth>;
  const int64_t radix = kRadix == 0 ? pass.radix : kRadix;
  const auto x = [&](int64_t j) MRT_INLINE_LAMBDA {
    return Z::At(pass.from + ((j * pass.part + element) * pass.stride + sequence));
  };
  const SplitComplex<T> y = pass.to + (radix * element * pass.stride + sequence);
  const auto put = [&](int64_t k, const Z& value) MRT_INLINE_LAMBDA {
    value.Times(pass.roots + k * element * pass.root_step).StoreAt(y + k * pass.stride);
  };
  if constexpr (kRadix == 2) {
    const Z a = x(0), b = x(1);
    (a + b).StoreAt(y);
    put(1, a - b);
  } else if constexpr (kRadix == 4) {
    const Z even_sum = x(0) + x(2), even_difference = x(0) - x(2);
    const Z odd_sum = x(1) + x(3), odd_difference = (x(1) - x(3)).TimesMinusI();
    (even_sum + odd_sum).StoreAt(y);
    put(1, even_difference + odd_difference);
    put(2, even_sum - odd_sum);
    put(3, even_difference - odd_difference);
  } else {
    // Opposite frequencies share their cosine and sine parts.
    Z sum = x(0);
    for (int64_t k = 1; 2 * k < radix; ++k) {
      Z cosines = x(0), sines = {};
      for (int64_t j = 1, turn = k; 2 * j < radix; ++j, turn += turn + k < radix ? k : k - radix) {
        const SplitComplex<T> root = pass.roots + turn * pass.part * pass.root_step;
        cosines = cosines + (x(j) + x(radix - j)) * *root.real;
        sines = sines - (x(j) - x(radix - j)) * *root.imaginary;
      }
      sum = sum + (x(k) + x(radix - k));
      put(k, cosines + sines.TimesMinusI());
      put(radix - k, cosines - sines.TimesMinusI());
    }
    sum.StoreAt(y);
  }
}

template <int kRadix, int kWidth, typename T>
HWY_NOINLINE void RunButterflies(const FourierPass<T> pass) {
  for (int64_t element = pass.begin; element < pass.end; ++element) {
    ForEachWholeVector<kWidth>(pass.count, [&](int64_t sequence) MRT_INLINE_LAMBDA {
      Butterfly<kRadix, kWidth>(pass, element, sequence);
    });
  }
}

template <int kWidth, typename T>
void RunPass(const FourierPass<T>& pass) {
  if (pass.radix == 4) return RunButterflies<4, kWidth>(pass);
  if (pass.radix == 2) return RunButterflies<2, kWidth>(pass);
  if constexpr (kWidth > 1) {
    if (pass.radix == 3) return RunButterflies<3, kWidth>(pass);
    if (pass.radix == 5) return RunButterflies<5, kWidth>(pass);
  }
  RunButterflies<0, kWidth>(pass);
}

template <int kWidth, typename T>
void RunFold(const FourierFold<T> fold) {
  using Z = Numbers<T, kWidth>;
  for (int64_t k = fold.begin; k < fold.end; ++k) {
    ForEachWholeVector<kWidth>(fold.count, [&](int64_t sequence) MRT_INLINE_LAMBDA {
      const int64_t at = k * fold.count + sequence;
      const int64_t mirror = (fold.half - k) * fold.count + sequence;
      const Z a = Z::At(fold.from + at), b = Z::At(fold.from + mirror).Conjugate();
      const Z even = (a + b) * fold.scale;
      const Z odd = ((a - b) * fold.scale).TimesMinusI().Times(fold.roots + k);
      (even - odd).Conjugate().StoreAt(fold.to + mirror);
      (even + odd).StoreAt(fold.to + at);
    });
  }
}

}  // namespace

int64_t FourierLanes() { return kLanes; }

void PassOverFloats(const FourierPass<float>& pass) {
  if (pass.count >= kLanes) return RunPass<kLanes>(pass);
  pass.count >= 4 ? RunPass<4>(pass) : RunPass<1>(pass);
}

void PassOverDoubles(const FourierPass<double>& pass) { RunPass<1>(pass); }

void FoldFloats(const FourierFold<float>& fold) {
  fold.count >= kLanes ? RunFold<kLanes>(fold) : RunFold<1>(fold);
}

void FoldDoubles(const FourierFold<double>& fold) { RunFold<1>(fold); }

MRT_END_TIER

MRT_EXPORT_KERNEL(FourierLanes);
MRT_EXPORT_KERNEL(PassOverFloats);
MRT_EXPORT_KERNEL(PassOverDoubles);
MRT_EXPORT_KERNEL(FoldFloats);
MRT_EXPORT_KERNEL(FoldDoubles);
