// PyTorch's layout inside a zip: records under one root folder, and pickles with their storages.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cc/base/limits.h"
#include "cc/formats/stored/blame.h"
#include "cc/formats/zip/reader.h"
#include "cc/ir/program.h"

namespace mrt {

// Names are relative to the root folder.
class Archive {
 public:
  Archive(Bytes file, const Limits& limits);

  bool Has(std::string_view name) const { return zip_.records().contains(Concat(root_, name)); }

  // As opposed to values alone, which torch.save writes.
  bool HoldsCode() const {
    return Has("bytecode.pkl") || Has("constants.pkl") || Has("model.json");
  }

  // Reads every record, the storages too.
  void VerifyChecksums() const;

  // Both throw if the record is missing. Read also checks it against its checksum.
  Bytes Read(std::string_view name) const;
  Ref<Storage> ReadStorage(const std::string& name, DType dtype);

  // The names below `folder`, which ends in a slash, without it.
  std::vector<std::string> List(std::string_view folder) const;

  // Storages come from `folder`. Objects are refused if `steps` is null.
  Value ReadPickle(std::string_view name, std::string_view folder,
                   std::vector<ir::Recipe::Step>* steps);

  // Reads each only once: a conversion asks where thousands of operators came from.
  const Value& ReadDebugPickle(const std::string& name);

  // The operator version and the extra files.
  ir::FileFacts ReadFacts() const;

 private:
  const zip::Reader::Records::value_type& Find(std::string_view name) const;

  zip::Reader zip_;
  std::string root_;
  std::map<std::string, std::pair<Ref<Storage>, DType>> storages_;
  std::map<std::string, Value> debug_pickles_;
};

// As torch.save does.
void WriteArchive(const Value& value, ByteSink sink);

}  // namespace mrt
