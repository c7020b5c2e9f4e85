// The kernels of layout.h that move single bytes.
#include <cstring>

#include "cc/kernels/layout.h"
#include "cc/kernels/simd.h"

MRT_BEGIN_TIER
namespace {

constexpr int64_t kBlock = 16;  // Shuffles are cheap only within so many bytes.
constexpr hn::Full128<uint8_t> kBlockBytes;
using ByteBlock = hn::Vec<hn::Full128<uint8_t>>;

// Two to four planes into their pixels.
void JoinPlanes(const uint8_t* from, int64_t stride, int64_t planes, int64_t count, uint8_t* to) {
  ForEachWholeVector<kBlock>(count, [&](int64_t i) MRT_INLINE_LAMBDA {
    const auto plane = [&](int k) MRT_INLINE_LAMBDA {
      return hn::LoadU(kBlockBytes, from + k * stride + i);
    };
    const ByteBlock a = plane(0), b = plane(1);
    if (planes == 2) return hn::StoreInterleaved2(a, b, kBlockBytes, to + 2 * i);
    if (planes == 3) return hn::StoreInterleaved3(a, b, plane(2), kBlockBytes, to + 3 * i);
    hn::StoreInterleaved4(a, b, plane(2), plane(3), kBlockBytes, to + 4 * i);
  });
}

void PartPlanes(const uint8_t* from, int64_t planes, int64_t count, uint8_t* to, int64_t stride) {
  ForEachWholeVector<kBlock>(count, [&](int64_t i) MRT_INLINE_LAMBDA {
    ByteBlock a, b, c, d;
    if (planes == 2) {
      hn::LoadInterleaved2(kBlockBytes, from + 2 * i, a, b);
    } else if (planes == 3) {
      hn::LoadInterleaved3(kBlockBytes, from + 3 * i, a, b, c);
      hn::StoreU(c, kBlockBytes, to + 2 * stride + i);
    } else {
      hn::LoadInterleaved4(kBlockBytes, from + 4 * i, a, b, c, d);
      hn::StoreU(c, kBlockBytes, to + 2 * stride + i);
      hn::StoreU(d, kBlockBytes, to + 3 * stride + i);
    }
    hn::StoreU(a, kBlockBytes, to + i);
    hn::StoreU(b, kBlockBytes, to + stride + i);
  });
}

// Eight rows of a block each. Three perfect shuffles leave two columns in each vector.
HWY_INLINE void TransposeEightRows(const uint8_t* from, int64_t from_stride, uint8_t* to,
                                   int64_t to_stride) {
  ByteBlock rows[8], mixed[8];
  MRT_UNROLL for (int i = 0; i < 8; ++i) rows[i] = hn::LoadU(kBlockBytes, from + i * from_stride);
  MRT_UNROLL for (int round = 0; round < 3; ++round) {
    MRT_UNROLL for (ptrdiff_t i = 0; i < 4; ++i) {
      mixed[2 * i] = hn::InterleaveLower(kBlockBytes, rows[i], rows[i + 4]);
      mixed[2 * i + 1] = hn::InterleaveUpper(kBlockBytes, rows[i], rows[i + 4]);
    }
    MRT_UNROLL for (int i = 0; i < 8; ++i) rows[i] = mixed[i];
  }
  constexpr hn::Full64<uint8_t> kHalf;
  MRT_UNROLL for (int i = 0; i < 8; ++i, to += 2 * to_stride) {
    hn::StoreU(hn::LowerHalf(kHalf, rows[i]), kHalf, to);
    hn::StoreU(hn::UpperHalf(kHalf, rows[i]), kHalf, to + to_stride);
  }
}

// Takes byte source(i) of a block for its place i.
HWY_INLINE ByteBlock ShuffleOf(const auto& source) {
  uint8_t table[kBlock];
  MRT_NO_UNROLL for (int i = 0; i < kBlock; ++i) table[i] = source(i) & (kBlock - 1);
  return hn::LoadU(kBlockBytes, table);
}

HWY_INLINE void Shuffle(const uint8_t* from, ByteBlock table, uint8_t* to) {
  hn::StoreU(hn::TableLookupBytes(hn::LoadU(kBlockBytes, from), table), kBlockBytes, to);
}

// Several runs at a time. Returns how many it has reversed.
int64_t ReverseShortRuns(const uint8_t* from, uint8_t* to, int64_t rows, int count, int size) {
  const int run = count * size, step = kBlock / run * run;
  const ByteBlock table = ShuffleOf(
      [=](int i) { return i / run * run + (count - 1 - i % run / size) * size + i % size; });
  int64_t done = 0;
  for (; done + kBlock <= rows * run; done += step) Shuffle(from + done, table, to + done);
  return done / run;
}

}  // namespace

void TransposeBytes(const uint8_t* from, int64_t from_stride, int64_t rows, int64_t columns,
                    uint8_t* to, int64_t to_stride) {
  if (rows >= 2 && rows <= 4 && rows == to_stride && columns >= kBlock)
    return JoinPlanes(from, from_stride, rows, columns, to);
  if (columns >= 2 && columns <= 4 && columns == from_stride && rows >= kBlock)
    return PartPlanes(from, columns, rows, to, to_stride);
  if (rows >= 8 && columns >= kBlock) {
    return ForEachWholeVector<kBlock>(columns, [&](int64_t column) MRT_INLINE_LAMBDA {
      ForEachWholeVector<8>(rows, [&](int64_t row) MRT_INLINE_LAMBDA {
        TransposeEightRows(from + row * from_stride + column, from_stride,
                           to + column * to_stride + row, to_stride);
      });
    });
  }
  for (int64_t row = 0; row < rows; ++row) {
#pragma clang loop unroll(disable) vectorize(disable)
    for (int64_t i = 0; i < columns; ++i) to[i * to_stride + row] = from[row * from_stride + i];
  }
}

void ReverseRuns(const uint8_t* from, uint8_t* to, int64_t rows, int64_t count, int64_t size) {
  const int64_t run = count * size, step = kBlock / size * size;
  const ByteBlock table = ShuffleOf([=](int i) { return (-1 - i / size) * size + i % size; });
  for (int64_t row = run <= kBlock ? ReverseShortRuns(from, to, rows, count, size) : 0; row < rows;
       ++row) {
    const uint8_t* const source_end = from + (row + 1) * run;
    uint8_t* const target = to + row * run;
    int64_t done = 0;
    if (size == sizeof(float)) {
      constexpr hn::ScalableTag<uint8_t> kAllBytes;
      for (constexpr int64_t kSize = sizeof(Floats); done + kSize <= run; done += kSize) {
        const Floats items = hn::BitCast(kFloats, hn::LoadU(kAllBytes, source_end - done - kSize));
        hn::StoreU(hn::BitCast(kAllBytes, hn::Reverse(kFloats, items)), kAllBytes, target + done);
      }
    }
    for (; step > 0 && done + kBlock <= run; done += step)
      Shuffle(source_end - done - kBlock, table, target + done);
    for (; done < run; done += size) std::memcpy(target + done, source_end - done - size, size);
  }
}

MRT_END_TIER

MRT_EXPORT_KERNEL(TransposeBytes);
MRT_EXPORT_KERNEL(ReverseRuns);
