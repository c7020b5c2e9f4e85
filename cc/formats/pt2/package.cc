#include "cc/formats/pt2/package.h"

namespace mrt::pt2 {
namespace {

constexpr std::string_view kFlatProgram = "serialized_exported_program.json";
constexpr int64_t kSchema = 8;
constexpr int64_t kMemoryPerJsonByte = 16;  // At worst, while it is parsed.
constexpr size_t kLongestName = 1000;

}  // namespace

void CheckName(std::string_view name) {
  MRT_REQUIRE(name.size() <= kLongestName, kLimitExceeded, "a name in the program has ",
              name.size(), " bytes, and the limit is ", kLongestName);
}

void CheckSchema(int64_t major) {
  MRT_REQUIRE(major == kSchema, kUnsupported, "the file has version ", major,
              " of torch.export's schema, and mrt reads version ", kSchema,
              major < kSchema ? ". Export the model again with PyTorch 2.7 or later"
                              : ". Update mrt, or export the model with an earlier PyTorch");
}

// The shallowest record that marks a format decides, as an extra file may have any name.
std::optional<Package> Package::Open(const Bytes& file, const Limits& limits) {
  if (!zip::LooksLikeZip(file.view())) return std::nullopt;
  zip::Reader zip(file, limits.inflated_bytes);
  std::optional<std::string> root;
  bool is_exported = false;
  for (const auto& [path, record] : zip.records()) {
    const size_t start = path.rfind('/') + 1;
    const std::string_view name = std::string_view(path).substr(start);
    if (name != "archive_format" && name != kFlatProgram && name != "data.pkl") continue;
    if (root && start >= root->size()) continue;
    root = path.substr(0, start);
    is_exported = name != "data.pkl";
  }
  if (!is_exported) return std::nullopt;
  return Package(std::move(zip), *std::move(root), limits.model_memory / kMemoryPerJsonByte);
}

bool Package::is_flat() const { return SizeOf(kFlatProgram) > 0; }

int64_t Package::SizeOf(std::string_view name) const {
  const auto found = zip_.records().find(Concat(root_, name));
  if (found == zip_.records().end()) return 0;
  return std::min<uint64_t>(std::max(found->second.size, found->second.stored_size), INT64_MAX);
}

Bytes Package::Read(std::string_view name, zip::Reader::Check check) const {
  const auto found = zip_.records().find(Concat(root_, name));
  MRT_CHECK_FILE(found != zip_.records().end(), "the archive lacks the record ", name);
  return zip_.Read(*found, check);
}

Bytes Package::ReadJson(std::string_view name) {
  MRT_REQUIRE(SizeOf(name) <= json_room_, kLimitExceeded, name, " has ", SizeOf(name),
              " bytes, too many for the model's memory limit");
  json_room_ -= SizeOf(name);
  return Read(name, zip::Reader::kChecked);
}

void Package::VerifyChecksums() const {
  for (const auto& record : zip_.records()) zip_.Read(record, zip::Reader::kChecked);
}

std::vector<std::string> Package::List(std::string_view folder) const {
  return zip_.List(Concat(root_, folder));
}

std::vector<Package::Entry> Package::Programs() const {
  if (is_flat()) {
    // The JSON of older schemas does not always say which it has.
    const Bytes version = Read("version", zip::Reader::kChecked);
    CheckSchema(ParseInteger(version.view().substr(0, version.view().find('.'))).value_or(0));
    return {{"model",
             std::string(kFlatProgram),
             {{"serialized_state_dict.pt"}, {"serialized_constants.pt"}},
             "serialized_example_inputs.pt"}};
  }
  MRT_REQUIRE(SizeOf("byteorder") == 0 ||
                  Read("byteorder", zip::Reader::kChecked).view().starts_with("little"),
              kUnsupported, "the file was saved on a big-endian machine");
  constexpr std::string_view kEnding = ".json";
  std::vector<Entry> entries;
  for (const std::string& file : List("models/")) {
    if (!file.ends_with(kEnding)) continue;
    const std::string name = file.substr(0, file.size() - kEnding.size());
    Entry entry{name, "models/" + file, {}, Concat("data/sample_inputs/", name, ".pt")};
    for (const char* kind : {"weights", "constants"}) {
      const std::string folder = Concat("data/", kind, "/");
      const std::string index = Concat(folder, name, "_", kind, "_config.json");
      entry.tables.push_back(SizeOf(index) > 0 ? Table{index, folder}
                                               : Table{Concat(folder, name, ".pt")});
    }
    entries.push_back(std::move(entry));
  }
  MRT_REQUIRE(!entries.empty(), kUnsupported, "this .pt2 archive holds ",
              !List("data/aotinductor/").empty()  ? "machine code from AOTInductor, and "
              : !List("data/executorch/").empty() ? "ExecuTorch's files, and "
                                                  : "",
              "no graph. Save the exported program itself, with torch.export.save");
  return entries;
}

ir::FileFacts Package::ReadFacts() const {
  ir::FileFacts facts{.format = "torch.export archive (.pt2)", .format_version = kSchema};
  const std::string folder = is_flat() ? "extra_files/" : "extra/";
  for (const std::string& name : List(folder))
    facts.extra_files[name] = Read(folder + name, zip::Reader::kChecked);
  return facts;
}

}  // namespace mrt::pt2
