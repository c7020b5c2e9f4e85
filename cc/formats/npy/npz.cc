#include "cc/formats/npy/npz.h"

#include <algorithm>

#include "cc/formats/npy/npy.h"

namespace mrt::npy {
namespace {

constexpr std::string_view kExtension = ".npy";

}  // namespace

bool LooksLikeNpz(const zip::Reader& archive) {
  return std::ranges::all_of(archive.records(),
                             [](const auto& record) { return record.first.ends_with(kExtension); });
}

Value ReadAll(const zip::Reader& archive) {
  std::map<uint64_t, const zip::Reader::Records::value_type*> by_offset;
  for (const auto& record : archive.records()) {
    MRT_CHECK_FILE(by_offset.emplace(record.second.header_offset, &record).second,
                   "two arrays of the .npz file share their bytes");
  }
  Ref<Dict> arrays = Make<Dict>();
  for (const auto& [offset, record] : by_offset) {
    const std::string name = record->first.substr(0, record->first.size() - kExtension.size());
    try {
      const Bytes file = archive.Read(*record, zip::Reader::kChecked);
      MRT_CHECK_FILE(LooksLikeNpy(file.view()), "a record is not a NumPy array");
      arrays->Set(name, Read(file));
    } catch (Error& error) {
      error.AddContext("in the array " + name);
      throw;
    }
  }
  return arrays;
}

}  // namespace mrt::npy
