#include "cc/fuzz/target.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "cc/convert/convert.h"
#include "cc/formats/zip/reader.h"
#include "cc/runtime/model.h"

namespace mrt::fuzz {
namespace {

using Seeds = std::vector<std::string>;

constexpr const char* kModels = "testdata/models";
constexpr const char* kInputs = "testdata/inputs";

Seeds Contents(const std::vector<std::string>& paths) {
  Seeds seeds;
  for (const std::string& path : paths) seeds.emplace_back(MapFile(path).view());
  return seeds;
}

// The records of those archives whose names end in one of these ways.
Seeds Records(const std::vector<std::string>& archives, std::vector<std::string_view> endings,
              bool with_heading) {
  Seeds seeds;
  for (const std::string& path : archives) {
    const zip::Reader archive(MapFile(path), INT32_MAX);
    for (const auto& record : archive.records()) {
      if (std::ranges::none_of(endings, [&](auto end) { return record.first.ends_with(end); }))
        continue;
      seeds.push_back(Concat(with_heading ? Concat(path, " ", record.first, "\n") : "",
                             archive.Read(record, zip::Reader::kChecked).view()));
    }
  }
  return seeds;
}

std::vector<std::string> ModelsNamed(std::vector<std::string_view> endings) {
  return FilesIn(kModels, std::move(endings));
}

Seeds TypeSeeds() {
  return {"Dict[str, List[Optional[Tensor]]]",
          "Tuple[()]",
          "Union[int, Future[float], NoneType]",
          "__torch__.P[NamedTuple, [[a, Tensor], [b, Tuple[int, complex]]]]",
          "my::op.x(Tensor(a!) x, int[2] n=[1, 2], Tensor?[] m, *, str s='a,b') -> (Tensor v, int)",
          "my::op(float k=2.5) -> ()"};
}

Seeds MrtSeeds() {
  Seeds seeds = Contents(FilesIn("testdata/mrt", {".mrt"}));
  for (const std::string& path : ModelsNamed({"convnet.traced.ptl", "debuggable.ptl"})) {
    Model model(MapFile(path), {});
    WriteMrt(model, {}, [&seed = seeds.emplace_back()](std::string_view bytes) { seed += bytes; });
  }
  return seeds;
}

// Small archives load faster, and these hold the widest range of code.
Seeds CodeSeeds(std::vector<std::string_view> models, std::vector<std::string_view> records) {
  std::vector<std::string> archives = ModelsNamed(std::move(models));
  std::ranges::copy(FilesIn("testdata/megengine", {"arithmetic.ptl", "shapes.ptl", "writes.ptl"}),
                    std::back_inserter(archives));
  return Records(archives, std::move(records), true);
}

// The three containers, and what each of the front end's parsers reads.
Seeds ExportedSeeds() {
  std::vector<std::string> archives = FilesIn("testdata/exported/2.14.1", {".pt2"});
  for (const char* older : {"2.7.1/structured", "2.7.1/stream", "2.8.0/programs"})
    archives.push_back(Concat("testdata/exported/", older, ".pt2"));
  return Records(archives, {".json", ".pt", "weight_0"}, true);
}

constexpr Target kTargets[] = {
    {"zip", RunZip,
     [] { return Contents(ModelsNamed({"custom.ptl", "rezipped.ptl", "inputs.pt"})); },
     Target::kOffsets},
    {"pickle", RunPickle,
     [] {
       return Records(ModelsNamed({".pt", "custom.ptl", "toolbox.ptl", "quantized.ptl"}), {"pkl"},
                      false);
     }},
    {"npy", RunNpy, [] { return Contents(ModelsNamed({".npy"})); }},
    {"npz", RunNpz, [] { return Contents(FilesIn(kInputs, {".npz"})); }, Target::kOffsets},
    {"wav", RunWav, [] { return Contents(FilesIn(kInputs, {".wav"})); }},
    {"exif", RunExif,
     [] { return Contents({"testdata/inputs/turn6.png", "testdata/models/sideways.jpg"}); },
     Target::kOffsets},
    {"bmp", RunBmp, [] { return Contents(FilesIn(kInputs, {".bmp"})); }, Target::kOffsets},
    {"image", RunImage, ImageSeeds, Target::kOffsets},
    {"type", RunType, TypeSeeds},
    {"bytecode", RunWithRecord,
     [] {
       return CodeSeeds(
           {"toolbox.ptl", "opt.ptl", "v4.ptl", "operands.ptl", "quantized.ptl", "debuggable.ptl"},
           {"bytecode.pkl", "data.pkl", "handles.pkl", "map.pkl", "debug_pkl"});
     },
     Target::kHeaded},
    {"source", RunWithRecord,
     [] {
       return CodeSeeds({"toolbox.ptl", "language.pt", "bindings.ptl", "opt.ptl", "debuggable.ptl"},
                        {".py"});
     },
     Target::kHeaded},
    {"pt2", RunWithRecord, ExportedSeeds, Target::kHeaded},
    {"ptmf", RunModelFile, [] { return Contents(ModelsNamed({".ff"})); }, Target::kOffsets},
    {"mrt", RunModelFile, MrtSeeds, Target::kOffsets},
    {"megengine", RunModelFile, [] { return Contents(FilesIn("testdata/megengine", {".mge"})); },
     Target::kOffsets},
    {"operator", RunOperator, OperatorSeeds, Target::kHeaded},
};

}  // namespace

std::span<const Target> Targets() { return kTargets; }

bool Run(const Target& target, std::string_view input) {
  try {
    target.run(input);
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInternal) return false;
    std::fprintf(stderr, "%s\n", Printable(error.what()).c_str());
    std::abort();
  }
}

std::vector<std::string> FilesIn(const std::string& folder, std::vector<std::string_view> endings) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string path = entry.path();
    if (entry.is_regular_file() &&
        std::ranges::any_of(endings, [&](auto end) { return path.ends_with(end); }))
      paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

std::pair<std::string_view, std::string_view> SplitHeading(std::string_view input) {
  const size_t end = input.find('\n');
  MRT_CHECK(end != std::string_view::npos, "the input has no heading");
  return {input.substr(0, end), input.substr(end + 1)};
}

}  // namespace mrt::fuzz
