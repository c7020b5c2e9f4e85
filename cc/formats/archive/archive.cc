#include "cc/formats/archive/archive.h"

#include <algorithm>

#include "cc/formats/pickle/reader.h"
#include "cc/formats/pickle/writer.h"
#include "cc/formats/stored/stored_tensor.h"
#include "cc/formats/zip/writer.h"

namespace mrt {
namespace {

// The folder of the shallowest record that only PyTorch's archives have. Unpacking and zipping
// again may have renamed the root, dropped it, or put it inside another folder.
std::string FindRoot(const zip::Reader::Records& records) {
  std::optional<std::string_view> root;
  for (const auto& [path, record] : records) {
    const size_t start = path.rfind('/') + 1;
    const std::string_view file = std::string_view(path).substr(start);
    if ((file == "data.pkl" || file == "model.json") && (!root || start < root->size())) {
      root = std::string_view(path).substr(0, start);
    }
  }
  MRT_REQUIRE(root, kUnsupported, "this zip archive was not written by PyTorch: it has no data.pkl",
              records.empty() ? "" : ". It holds ", records.empty() ? "" : records.begin()->first,
              records.empty() ? "" : "; if a model is in there, unzip it first");
  return std::string(*root);
}

}  // namespace

Archive::Archive(Bytes file, const Limits& limits)
    : zip_(std::move(file), limits.inflated_bytes), root_(FindRoot(zip_.records())) {
  MRT_REQUIRE(!Has("byteorder") || Read("byteorder").view().starts_with("little"), kUnsupported,
              "the file was saved on a big-endian machine");
}

const zip::Reader::Records::value_type& Archive::Find(std::string_view name) const {
  const auto found = zip_.records().find(Concat(root_, name));
  MRT_CHECK_FILE(found != zip_.records().end(), "the archive lacks the record ", name);
  return *found;
}

void Archive::VerifyChecksums() const {
  for (const auto& record : zip_.records()) zip_.Read(record, zip::Reader::kChecked);
}

Bytes Archive::Read(std::string_view name) const {
  return zip_.Read(Find(name), zip::Reader::kChecked);
}

Ref<Storage> Archive::ReadStorage(const std::string& name, DType dtype) {
  auto& [storage, stored_as] = storages_[name];
  if (!storage) {
    storage = StorageFromFile(zip_.Read(Find(name), zip::Reader::kUnchecked), dtype);
    stored_as = dtype;
  }
  MRT_CHECK_FILE(stored_as == dtype || storage->size() == 0, "storage ", name, " is both ",
                 stored_as, " and ", dtype);
  return storage;
}

std::vector<std::string> Archive::List(std::string_view folder) const {
  return zip_.List(Concat(root_, folder));
}

Value Archive::ReadPickle(std::string_view name, std::string_view folder,
                          std::vector<ir::Recipe::Step>* steps) {
  // Some early writers put the folder into the key.
  const auto storages = [&](const std::string& key, DType dtype) {
    return ReadStorage(key.find('/') == std::string::npos ? Concat(folder, key) : key, dtype);
  };
  Value value;
  BlameFile(name, [&] { value = pickle::Read(Read(name).view(), storages, steps); });
  return value;
}

const Value& Archive::ReadDebugPickle(const std::string& name) {
  Value& value = debug_pickles_[name];
  if (value.is_none()) value = ReadPickle(name, "", nullptr);
  return value;
}

ir::FileFacts Archive::ReadFacts() const {
  ir::FileFacts facts;
  const Bytes text = Read(Has(".data/version") ? ".data/version" : "version");
  const auto version = ParseInteger(text.view().substr(0, text.view().find_first_of("\r\n")));
  MRT_CHECK_FILE(version, "the archive's version is not a number");
  facts.operator_version = *version;
  for (const std::string& name : List("extra/")) facts.extra_files[name] = Read("extra/" + name);
  return facts;
}

void WriteArchive(const Value& value, ByteSink sink) {
  const pickle::Pickled pickled = pickle::Write(value);
  zip::Writer writer(sink);
  writer.Add("archive/data.pkl", pickled.pickle);
  writer.Add("archive/byteorder", "little");
  for (size_t key = 0; key < pickled.storages.size(); ++key) {
    writer.Add(Concat("archive/data/", key), pickled.storages[key].view());
  }
  writer.Add("archive/version", "3\n");
  writer.Finish();
}

}  // namespace mrt
