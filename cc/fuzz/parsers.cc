#include "cc/formats/archive/archive.h"
#include "cc/formats/npy/npy.h"
#include "cc/formats/npy/npz.h"
#include "cc/formats/pickle/reader.h"
#include "cc/fuzz/bounds.h"
#include "cc/fuzz/target.h"
#include "cc/runtime/custom_signature.h"
#include "cc/runtime/results.h"
#include "cc/runtime/value_files.h"

namespace mrt::fuzz {
namespace {

// Reads every element, and writes the value again.
void Use(const Value& value) {
  Context context(1, kMemory);
  Concat(value);
  SaveValue(Detach(context, value, false), ValueFormat::kTorch, [](std::string_view) {});
}

}  // namespace

void RunZip(std::string_view input) {
  Archive archive(Bytes::CopyOf(input), TightLimits());
  archive.ReadFacts();
  archive.VerifyChecksums();
  std::vector<ir::Recipe::Step> steps;
  Use(archive.ReadPickle("data.pkl", "data/", &steps));
}

void RunPickle(std::string_view input) {
  const auto storages = [](const std::string& key, DType) {
    return Storage::CopyOnWrite(Bytes::CopyOf(std::string(key.size() * 1024 % 8192, '\1')));
  };
  std::vector<ir::Recipe::Step> steps;
  Use(pickle::Read(input, storages, &steps));
  for (const ir::Recipe::Step& step : steps) Use(step.state);
}

void RunNpy(std::string_view input) {
  const Value tensor = npy::Read(Bytes::CopyOf(input));
  Use(tensor);
  SaveValue(tensor, ValueFormat::kNumpy, [](std::string_view) {});
}

void RunNpz(std::string_view input) {
  const zip::Reader archive(Bytes::CopyOf(input), TightLimits().inflated_bytes);
  if (npy::LooksLikeNpz(archive)) Use(npy::ReadAll(archive));
}

void RunType(std::string_view input) {
  const Bytes exact = Bytes::CopyOf(input);
  if (input.find("::") != std::string_view::npos) {
    ParseCustomSignature(exact.view());
    return;
  }
  const TypeRef type = Type::Parse(exact.view());
  MRT_REQUIRE(*type == *Type::Parse(input) && !Concat(type).empty(), kInternal,
              "a type differs from itself");
}

}  // namespace mrt::fuzz
