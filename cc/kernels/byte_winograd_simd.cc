#include "cc/kernels/byte_winograd.h"

#include "cc/kernels/simd_word_gemm.h"

MRT_BEGIN_TIER

#if defined(MRT_MULTIPLIES_WORDS)

namespace {

class WordWinograd {
 public:
  WordWinograd(const ByteTiles& tiles, const ByteProduct& product)
      : tiles_(tiles),
        product_(product),
        channels_(product.input.depth),
        input_step_(tiles.count * channels_ + ByteTiles::kSkew),
        weight_step_(kWordColumns * channels_ + ByteTiles::kSkew),
        sum_step_(tiles.count * kWordColumns + ByteTiles::kSkew / 2),
        sums_(reinterpret_cast<int32_t*>(product.room)),
        weights_(product.room + 2 * ByteTiles::kPositions * sum_step_),
        inputs_(weights_ + ByteTiles::kPositions * weight_step_) {}

  void Run() {
    for (int64_t tile = 0; tile < tiles_.count; ++tile) TransformInput(tile);
    for (int64_t first = 0; first < product_.columns; first += kWordColumns) {
      const int64_t columns = std::min(kWordColumns, product_.columns - first);
      for (int64_t i = 0; i < columns; i += kLanes) TransformWeights(first + i, weights_ + 2 * i);
      for (position_ = 0; position_ < ByteTiles::kPositions; ++position_)
        CoverWithTiles<Tile, kWordRows, kWordVectors>(*this, tiles_.count, columns);
      for (int64_t tile = 0; tile < tiles_.count; ++tile) TransformOutput(tile, first, columns);
    }
  }

 private:
  template <int kHeight, int kWidth>
  struct Tile {
    static void Run(const WordWinograd& job, int64_t begin, int64_t end, int64_t) {
      for (int64_t row = begin; row < end; row += kHeight) {
        Ints sums[kHeight][kWidth];
        Clear(sums);
        AddWordProducts(job.inputs_ + job.position_ * job.input_step_ + row * job.channels_,
                        job.weights_ + job.position_ * job.weight_step_, job.channels_, sums);
        int32_t* const to = job.sums_ + job.position_ * job.sum_step_ + row * kWordColumns;
        ForEachInTile<kHeight, kWidth>([&](int64_t r, int64_t v) MRT_INLINE_LAMBDA {
          hn::StoreU(sums[r][v], kInts, to + r * kWordColumns + v * kLanes);
        });
      }
    }
  };

  // The image, and the first output's row and column.
  std::array<int64_t, 3> CornerOf(int64_t tile) const {
    const int64_t across = ByteTiles::Along(tiles_.window.x),
                  down = ByteTiles::Along(tiles_.window.y);
    tile += tiles_.first;
    return {tile / across / down, tile / across % down * 2, tile % across * 2};
  }

  void TransformInput(int64_t tile) const {
    const Axis &y = tiles_.window.y, &x = tiles_.window.x;
    const auto [image, top, left] = CornerOf(tile);
    const uint8_t* pixels[4][4];
    ForEachInTile<4, 4>([&](int i, int j) {
      const int64_t row = y.Source(top, i), column = x.Source(left, j);
      pixels[i][j] = y.Contains(row) && x.Contains(column)
                         ? product_.input.Piece((image * y.input + row) * x.input + column, 0)
                         : nullptr;
    });
    const Pairs zero_point = hn::Set(kPairs, static_cast<int16_t>(product_.input_zero_point));
    ForEachWholeVector<2 * kLanes>(channels_, [&, to = inputs_ + tile * channels_,
                                               step =
                                                   input_step_](int64_t channel) MRT_INLINE_LAMBDA {
      TransformSquare<4, 4>(
          [](const auto& d) MRT_INLINE_LAMBDA {
            return std::array{d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]};
          },
          [&](int i, int j) MRT_INLINE_LAMBDA {
            const hn::Rebind<uint8_t, hn::ScalableTag<int16_t>> bytes;
            return pixels[i][j] ? hn::PromoteTo(kPairs, hn::LoadU(bytes, pixels[i][j] + channel)) -
                                      zero_point
                                : hn::Zero(kPairs);
          },
          [&](int i, int j, Pairs value)
              MRT_INLINE_LAMBDA { hn::StoreU(value, kPairs, to + (4 * i + j) * step + channel); });
    });
  }

  // Each way is twice the usual transform, which has halves.
  void TransformWeights(int64_t column, int16_t* strip) const {
    const int64_t tap_stride = channels_ * kPanelWidth, step = weight_step_;
    const int8_t* from = FirstStep(product_.panels, column, 9 * channels_);
    for (int64_t k = 0, channels = channels_; k < channels;
         k += kBytesPerStep, from += kBytesPerStep * kPanelWidth) {
      MRT_UNROLL for (int64_t half = 0; half < 2; ++half) {
        TransformSquare<3, 4>(
            [](const auto& g) MRT_INLINE_LAMBDA {
              return std::array{g[0] + g[0], g[0] + g[2] + g[1], g[0] + g[2] - g[1], g[2] + g[2]};
            },
            [&](int i, int j)
                MRT_INLINE_LAMBDA { return WidenStep(from + (3 * i + j) * tap_stride)[half]; },
            [&](int i, int j, Pairs value) MRT_INLINE_LAMBDA {
              hn::StoreU(value, kPairs, strip + (4 * i + j) * step + (k + 2 * half) * kWordColumns);
            });
      }
    }
  }

  void TransformOutput(int64_t tile, int64_t first, int64_t columns) const {
    const ByteProduct product = product_;  // A copy, which no store can alias.
    const ByteRounder rounder(product.range);
    const int64_t height = tiles_.window.y.output, width = tiles_.window.x.output, step = sum_step_;
    const auto [image, top, left] = CornerOf(tile);
    const int32_t* const sums = sums_ + tile * kWordColumns;
    ForEachVector(columns, [&](int64_t at, auto lanes) MRT_INLINE_LAMBDA {
      const int64_t column = first + at;
      TransformSquare<4, 2>(
          [](const auto& m)
              MRT_INLINE_LAMBDA { return std::array{m[0] + m[1] + m[2], m[1] - m[2] - m[3]}; },
          [&](int i, int j) MRT_INLINE_LAMBDA { return LoadInts(sums + (4 * i + j) * step + at); },
          [&](int i, int j, Ints fourfold) MRT_INLINE_LAMBDA {
            if (top + i == height || left + j == width) return;
            const int64_t pixel = (image * height + top + i) * width + left + j;
            rounder.Store(hn::ShiftRight<2>(fourfold) + LoadInts(product.bias + column),
                          Load(product.scales + column), Load(product.shifts + column),
                          product.bytes + pixel * product.output_stride + column, lanes);
          });
    });
  }

  const ByteTiles& tiles_;
  const ByteProduct& product_;
  const int64_t channels_;
  // From one position's matrix to the next.
  const int64_t input_step_;
  const int64_t weight_step_;
  const int64_t sum_step_;
  int32_t* const sums_;
  int16_t* const weights_;
  int16_t* const inputs_;
  int64_t position_ = 0;
};

void RunWordWinograd(const ByteTiles& tiles, const ByteProduct& product) {
  WordWinograd(tiles, product).Run();
}

}  // namespace

ByteWinogradFunction ByteWinograd() { return RunWordWinograd; }

#else

ByteWinogradFunction ByteWinograd() { return nullptr; }

#endif

MRT_END_TIER

MRT_EXPORT_KERNEL(ByteWinograd);
