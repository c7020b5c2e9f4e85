// PyTorch's layout inside a zip: records under one root folder, and pickles with their storages.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cc/base/limits.h"
#include "cc/formats/zip/reader.h"
#include "cc/ir/program.h"

namespace mrt {

// Names are relative to the root folder.
class Archive {
 public:
  Archive(Bytes file, const Limits& limits);

  bool Has(std::string_view name) const { return zip_.records().contains(Concat(root_, name)); }

  // Both throw if the record is missing. Read also checks it against its checksum.
  Bytes Read(std::string_view name) const;
  Ref<Storage> ReadStorage(const std::string& name, DType dtype);

  // The names below `folder`, which ends in a slash, without it.
  std::vector<std::string> List(std::string_view folder) const;

  // Storages come from `folder`. Objects are refused if `steps` is null.
  Value ReadPickle(std::string_view name, std::string_view folder,
                   std::vector<ir::Recipe::Step>* steps);

  // The operator version and the extra files.
  ir::FileFacts ReadFacts() const;

 private:
  const zip::Reader::Records::value_type& Find(std::string_view name) const;

  zip::Reader zip_;
  std::string root_;
  std::map<std::string, std::pair<Ref<Storage>, DType>> storages_;
};

// As torch.save does.
void WriteArchive(const Value& value, ByteSink sink);

// Runs `read`. A value of the wrong kind or shape in there is the fault of the file's `part`.
void BlameFile(std::string_view part, FunctionRef<void()> read);

}  // namespace mrt
