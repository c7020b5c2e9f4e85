#include <cmath>
#include <map>
#include <random>

#include "cc/core/scalar.h"
#include "cc/testing/errors.h"

namespace mrt {
namespace {

using enum DType;

TEST(Half, EveryValueSurvivesARoundTripAndTiesGoToEven) {
  for (uint32_t bits = 0; bits < 0x7bff; ++bits) {
    const float value = std::bit_cast<Half>(static_cast<uint16_t>(bits));
    const float next = std::bit_cast<Half>(static_cast<uint16_t>(bits + 1));
    ASSERT_EQ(Half(-value).bits, bits | 0x8000);
    ASSERT_EQ(Half((value + next) / 2).bits, bits + bits % 2);
  }
  EXPECT_EQ(float{Half(65520.0F)}, INFINITY);
  EXPECT_TRUE(std::isnan(float{Half(NAN)}));
  EXPECT_EQ(float{BFloat16(1.00390625F)}, 1.0F);
}

TEST(DType, PromotesAsPyTorchDoes) {
  EXPECT_EQ(PromoteTypes(kUInt8, kInt8), kInt16);
  EXPECT_EQ(PromoteTypes(kInt64, kFloat16), kFloat16);
  EXPECT_EQ(PromoteTypes(kBFloat16, kFloat16), kFloat32);
  EXPECT_EQ(PromoteTypes(kFloat64, kComplex64), kComplex128);
  EXPECT_EQ(PromoteTypes(kBool, kUInt8), kUInt8);
}

TEST(Tensor, RefusesViewsThatLeaveTheStorage) {
  Allocator allocator;
  const Tensor tensor = Tensor::Allocate(allocator, kFloat32, {2, 3}, {3, 1});
  EXPECT_TRUE(tensor.View({3, 2}, {1, 3}, 0).IsDense());
  EXPECT_FALSE(tensor.View({2, 2}, {3, 1}, 1).IsDense());
  EXPECT_ERROR(tensor.View({2, 3}, {3, 1}, 1), kInvalidArgument, "storage has 24");
  EXPECT_ERROR(tensor.View({2}, {-1}, 1), kInvalidArgument, "negative");
  EXPECT_ERROR(tensor.View({3}, {INT64_MAX}, 0), kLimitExceeded, "overflows");
}

TEST(Tensor, RecognisesChannelsLast) {
  Allocator allocator;
  const auto suggested = [&](const Dims& sizes, MemoryFormat format) {
    return Tensor::Allocate(allocator, kFloat32, sizes, DenseStrides(sizes, format))
        .SuggestedFormat();
  };
  EXPECT_EQ(suggested({2, 3, 4, 5}, MemoryFormat::kChannelsLast), MemoryFormat::kChannelsLast);
  EXPECT_EQ(suggested({2, 3, 1, 1}, MemoryFormat::kChannelsLast), MemoryFormat::kChannelsLast);
  EXPECT_EQ(suggested({2, 3, 1, 1}, MemoryFormat::kRowMajor), MemoryFormat::kRowMajor);
  EXPECT_EQ(suggested({2, 1, 1, 1}, MemoryFormat::kRowMajor), MemoryFormat::kRowMajor);
}

TEST(Storage, CopiesOnWriteUnlessFrozen) {
  const Bytes file = Bytes::CopyOf("abcd");
  const Ref<Storage> storage = Storage::CopyOnWrite(file);
  storage->mutable_data()[0] = std::byte{'x'};
  EXPECT_EQ(file.view(), "abcd");
  EXPECT_EQ(storage->data()[0], std::byte{'x'});
  storage->Freeze();
  EXPECT_ERROR(storage->mutable_data(), kUnsupported, "shares between sessions");
}

TEST(Allocator, KeepsToItsBudgetAndMayDieBeforeItsStorages) {
  Ref<Storage> survivor;
  {
    Allocator allocator(1000);
    survivor = allocator.Allocate(600);
    EXPECT_ERROR(allocator.Allocate(600), kLimitExceeded, "memory budget of 1000");
  }
  survivor->mutable_data()[599] = std::byte{1};
}

TEST(Allocator, CachesABoundedAmountWhenSizesKeepChanging) {
  Allocator allocator;
  std::mt19937 random(1);
  for (int call = 0; call < 2000; ++call) allocator.Allocate(random() % (1 << (10 + call % 11)));
  EXPECT_LE(allocator.statistics().cached_bytes, 3 * allocator.statistics().peak_live_bytes);
}

TEST(Allocator, ShrinksByItselfAfterAnOutsizedRound) {
  const auto run_round = [](Allocator& allocator, int64_t bytes) {
    allocator.Allocate(bytes);
    allocator.EndRound();
    return allocator.statistics().cached_bytes;
  };
  Allocator warm, cold;
  run_round(warm, 1 << 10);
  EXPECT_EQ(run_round(warm, 1 << 20), 0);
  run_round(cold, 1 << 20);
  for (int round = 0; round < 8; ++round) run_round(cold, 1 << 10);
  EXPECT_LE(run_round(cold, 1 << 10), 1 << 10);
}

TEST(Value, DeepNestingIsDestroyedWithoutRecursion) {
  const Value innermost = "kept";
  Value nested = innermost;
  for (int i = 0; i < 500'000; ++i) nested = Value::NewList({nested});
  nested = Value();
  EXPECT_TRUE(innermost.identity()->is_unique());
}

TEST(Dict, AgreesWithAMapAndKeepsInsertionOrder) {
  std::mt19937 random(2);
  const Ref<Dict> dict = Make<Dict>();
  std::map<int, int> inserted_at;
  for (int step = 0; step < 3000; ++step) {
    const int key = random() % 100;
    if (random() % 3 == 0) {
      ASSERT_EQ(dict->Erase(key), inserted_at.erase(key) == 1);
    } else {
      dict->Set(key, inserted_at.try_emplace(key, step).first->second);
    }
    if (step % 7 == 0 && !inserted_at.empty()) {
      const Value first = dict->first_key();  // With gaps, which key() then closes.
      ASSERT_EQ(first.AsInt(), dict->key(0).AsInt());
    }
  }
  ASSERT_EQ(dict->size(), inserted_at.size());
  for (const auto& [key, step] : inserted_at) EXPECT_EQ(dict->Find(key)->AsInt(), step);
  for (size_t i = 1; i < dict->size(); ++i) {
    EXPECT_LT(dict->value(i - 1).AsInt(), dict->value(i).AsInt());
  }
}

TEST(Type, ParsesWhatFilesHold) {
  EXPECT_EQ(Concat(Type::Parse("Dict[str,List[Optional[Tensor]]]")),
            "Dict[str, List[Optional[Tensor]]]");
  EXPECT_EQ(Concat(Type::Parse("Tuple[()]")), "Tuple[()]");
  const TypeRef named = Type::Parse("__torch__.P[NamedTuple, [[a, Tensor],[b, List[int]]]]");
  EXPECT_EQ(named->fields, (std::vector<std::string>{"a", "b"}));
  EXPECT_ERROR(Type::Parse("List[int"), kMalformedFile, "is not a type");
  EXPECT_ERROR(Type::Parse("Dict[int]"), kMalformedFile, "needs 2");
  std::string deep;
  for (int i = 0; i < 1000; ++i) deep += "List[";
  EXPECT_ERROR(Type::Parse(deep), kLimitExceeded, "nested");
}

}  // namespace
}  // namespace mrt
