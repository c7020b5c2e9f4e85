#include "tools/mrt/results.h"

#include <algorithm>

#include "cc/base/platform.h"
#include "tools/mrt/files.h"
#include "tools/mrt/json.h"

namespace mrt::cli {

bool NamesForeignFormat(const std::string& path) {
  constexpr std::string_view kForeign[] = {
      ".bmp",   ".csv", ".flac", ".gif",  ".h5",          ".jpeg", ".jpg",
      ".jsonl", ".mat", ".mge",  ".mp3",  ".mrt",         ".npz",  ".onnx",
      ".png",   ".pt2", ".ptl",  ".raw",  ".safetensors", ".tif",  ".tiff",
      ".tsv",   ".txt", ".wav",  ".webp", ".xml",         ".yaml", ".yml"};
  return std::ranges::find(kForeign, ExtensionOf(path)) != std::end(kForeign);
}

void SaveResult(const Value& result, const std::string& path) {
  const std::string extension = ExtensionOf(path);
  if (extension == ".json") {
    WriteFile(path, [&](ByteSink write) { write(Dump(ToJsonData(result), -1) + "\n"); });
  } else {
    Check(mrt_value_save(result.get(), extension == ".npy" ? MRT_FORMAT_NPY : MRT_FORMAT_PT,
                         path.c_str()));
  }
}

}  // namespace mrt::cli
