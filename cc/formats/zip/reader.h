#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cc/base/bytes.h"

namespace mrt::zip {

bool LooksLikeZip(std::string_view file);

class Reader {
 public:
  struct Record {
    uint64_t header_offset;
    uint64_t stored_size;
    uint64_t size;
    uint32_t checksum;
    uint16_t method;
    uint16_t flags;
  };
  using Records = std::map<std::string, Record, std::less<>>;

  // Reads only the directory. All records together may inflate to `inflated_limit` bytes.
  Reader(Bytes file, int64_t inflated_limit);

  // By path, with `/` between folders.
  const Records& records() const { return records_; }

  // The rest of each path that starts with `folder`, less Finder's own files.
  std::vector<std::string> List(std::string_view folder) const;

  // A stored record is a slice of the file. Checking it would read all of its pages, so that is
  // up to the caller; a deflated one is always checked.
  enum Check : bool { kUnchecked, kChecked };
  Bytes Read(const Records::value_type& named_record, Check check) const;

 private:
  Bytes file_;
  Records records_;
};

}  // namespace mrt::zip
