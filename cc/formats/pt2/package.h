// Where the parts of exported programs lie in a zip. PyTorch 2.7 writes one program into flat
// records; later releases write any number into folders.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cc/base/limits.h"
#include "cc/formats/zip/reader.h"
#include "cc/ir/program.h"

namespace mrt::pt2 {

// Names of records are relative to the root folder.
class Package {
 public:
  // Tensors by name. If the record is no JSON index of files in `folder`, torch.save wrote it.
  struct Table {
    std::string record;
    std::string folder;
  };

  struct Entry {
    std::string name;
    std::string program;
    std::vector<Table> tables;
    std::string samples;  // May be missing, or empty.
  };

  // Nothing for a file that torch.export did not write.
  static std::optional<Package> Open(const Bytes& file, const Limits& limits);

  // Never empty: it throws for the archives that hold no graph.
  std::vector<Entry> Programs() const;

  // The format and the extra files.
  ir::FileFacts ReadFacts() const;

  int64_t SizeOf(std::string_view name) const;  // Zero if the record is missing.
  Bytes Read(std::string_view name, zip::Reader::Check check) const;
  Bytes ReadJson(std::string_view name);  // All that are read share one allowance.
  void VerifyChecksums() const;

 private:
  Package(zip::Reader zip, std::string root, int64_t json_room)
      : zip_(std::move(zip)), root_(std::move(root)), json_room_(json_room) {}

  bool is_flat() const;
  std::vector<std::string> List(std::string_view folder) const;

  zip::Reader zip_;
  std::string root_;
  int64_t json_room_;
};

// Of an argument or a weight. Code and errors repeat names, so a file could multiply a long one.
void CheckName(std::string_view name);

// Throws unless mrt reads that major version of the schema.
void CheckSchema(int64_t major);

}  // namespace mrt::pt2
