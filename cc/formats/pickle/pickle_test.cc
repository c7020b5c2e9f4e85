#include "cc/formats/pickle/reader.h"
#include "cc/formats/pickle/writer.h"
#include "cc/testing/errors.h"

namespace mrt::pickle {
namespace {

using namespace std::string_literals;

Value ReadWithStorage(const std::string& pickle, size_t storage_size = 24) {
  const auto storages = [&](const std::string&, DType) {
    return Storage::CopyOnWrite(Bytes::CopyOf(std::string(storage_size, '\0')));
  };
  std::vector<ir::Recipe::Step> steps;
  return Read(pickle, storages, &steps);
}

std::string PickleWithTensor() {
  Allocator allocator;
  const Value tensor = Tensor::Allocate(allocator, DType::kFloat32, {2, 3}, {3, 1});
  Ref<Dict> dict = Make<Dict>();
  dict->Set("key", Value::NewList({tensor, 1.5, Value::NewTuple({tensor, -7})}));
  return Write(dict).pickle;
}

TEST(Pickle, ATensorThatIsHeldTwiceComesBackAsOne) {
  const Value value = ReadWithStorage(PickleWithTensor());
  const std::vector<Value>& items = value.AsDict().value(0).AsList().items();
  EXPECT_TRUE(items[0].AsTensor().Is(items[2].AsTuple()[0].AsTensor()));
  EXPECT_EQ(items[2].AsTuple()[1].AsInt(), -7);
}

TEST(Pickle, RefusesWhatCouldDoHarm) {
  EXPECT_ERROR(ReadWithStorage(PickleWithTensor(), 20), kInvalidArgument, "its storage has 20");
  EXPECT_ERROR(ReadWithStorage("cos\ngetcwd\n)R."), kUnsupported, "made by os.getcwd");
  EXPECT_ERROR(ReadWithStorage("]q\0h\0a."s), kMalformedFile, "contains itself");
  EXPECT_ERROR(ReadWithStorage("]q\0h\0\x85"
                               "a."s),
               kMalformedFile, "contains itself");
  EXPECT_ERROR(ReadWithStorage("N" + std::string(1000, '\x85') + "."), kLimitExceeded, "nested");
  EXPECT_ERROR(ReadWithStorage("Nr\xff\xff\xff\x7f."), kMalformedFile, "out of range");
}

TEST(Pickle, ADeletedOrRepeatedByteGivesAValueOrAnError) {
  const std::string pickle = PickleWithTensor();
  size_t refused = 0;
  for (size_t at = 0; at < pickle.size(); ++at) {
    for (const std::string& damaged :
         {std::string(pickle).erase(at, 1), std::string(pickle).insert(at, 1, pickle[at])}) {
      try {
        ReadWithStorage(damaged);
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, pickle.size());
}

}  // namespace
}  // namespace mrt::pickle
