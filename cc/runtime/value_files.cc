#include "cc/runtime/value_files.h"

#include "cc/formats/archive/archive.h"
#include "cc/formats/npy/npy.h"
#include "cc/formats/npy/npz.h"
#include "cc/formats/open.h"
#include "cc/runtime/results.h"

namespace mrt {

Value LoadValue(const Bytes& file) {
  if (npy::LooksLikeNpy(file.view())) return npy::Read(file);
  if (!zip::LooksLikeZip(file.view()))
    RefuseForeign(file.view(), "a .pt, .npy or .npz file of values");
  if (const zip::Reader arrays(file, Limits().inflated_bytes); npy::LooksLikeNpz(arrays))
    return npy::ReadAll(arrays);
  Archive archive(file, Limits());
  MRT_REQUIRE(!archive.HoldsCode(), kUnsupported,
              "this is a model, not values that torch.save wrote");
  return archive.ReadPickle("data.pkl", "data/", nullptr);
}

void SaveValue(const Value& value, ValueFormat format, ByteSink sink) {
  if (format == ValueFormat::kTorch) return WriteArchive(value, sink);
  MRT_CHECK(value.is(Value::kTensor), "a .npy file holds one tensor, not ", value,
            "; save it as .pt");
  Context context;
  npy::Write(RowMajor(context, value).AsTensor(), sink);
}

}  // namespace mrt
