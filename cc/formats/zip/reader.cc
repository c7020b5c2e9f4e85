#include "cc/formats/zip/reader.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

#include "cc/base/interrupt.h"
#include "cc/formats/stored/checksum.h"
#include "cc/formats/zip/layout.h"

namespace mrt::zip {
namespace {

constexpr uint16_t kEncryptedFlag = 1;
constexpr uint64_t kBestDeflateRatio = 1032;

ByteReader ReaderAt(const Bytes& file, uint64_t offset) {
  MRT_CHECK_FILE(offset <= file.size(), "the zip archive is damaged: it points past its own end");
  return {file.view().substr(offset), "the zip archive"};
}

void ExpectSignature(ByteReader& reader, uint32_t signature) {
  MRT_CHECK_FILE(reader.Read<uint32_t>() == signature,
                 "the zip archive is damaged: its directory does not match its contents");
}

struct Directory {
  uint64_t count;
  uint64_t offset;
};

Directory FindDirectory(const Bytes& file) {
  constexpr size_t kEndSize = 22;
  constexpr size_t kLocatorSize = 20;
  constexpr size_t kLongestComment = 0xffff;
  const size_t tail = file.size() - std::min(file.size(), kEndSize + kLongestComment);
  const size_t found = file.view().substr(tail).rfind("PK\5\6");
  MRT_CHECK_FILE(found != std::string_view::npos && tail + found + kEndSize <= file.size(),
                 "the file is cut short: its zip directory is missing. Copy or download it again");
  const size_t end = tail + found;

  if (end >= kLocatorSize) {
    ByteReader locator = ReaderAt(file, end - kLocatorSize);
    if (locator.Read<uint32_t>() == kLocator64Signature) {
      locator.Take(4);
      ByteReader end64 = ReaderAt(file, locator.Read<uint64_t>());
      ExpectSignature(end64, kEnd64Signature);
      end64.Take(28);
      const auto count = end64.Read<uint64_t>();
      end64.Take(8);
      return {count, end64.Read<uint64_t>()};
    }
  }
  ByteReader reader = ReaderAt(file, end + 10);
  const auto count = reader.Read<uint16_t>();
  reader.Take(4);
  return {count, reader.Read<uint32_t>()};
}

void ReadZip64Sizes(std::string_view extra_fields, Reader::Record& record) {
  for (ByteReader fields(extra_fields, "a zip entry"); fields.rest().size() >= 4;) {
    const auto tag = fields.Read<uint16_t>();
    ByteReader field(fields.Take(fields.Read<uint16_t>()), "a zip64 field");
    if (tag != kZip64Tag) continue;
    for (uint64_t* value : {&record.size, &record.stored_size, &record.header_offset}) {
      if (*value == kSeeZip64) *value = field.Read<uint64_t>();
    }
  }
}

std::pair<std::string, Reader::Record> ReadEntry(ByteReader& reader) {
  ExpectSignature(reader, kDirectoryEntrySignature);
  Reader::Record record;
  reader.Take(4);
  record.flags = reader.Read<uint16_t>();
  record.method = reader.Read<uint16_t>();
  reader.Take(4);
  record.checksum = reader.Read<uint32_t>();
  record.stored_size = reader.Read<uint32_t>();
  record.size = reader.Read<uint32_t>();
  const auto name_size = reader.Read<uint16_t>();
  const auto extra_size = reader.Read<uint16_t>();
  const auto comment_size = reader.Read<uint16_t>();
  reader.Take(8);
  record.header_offset = reader.Read<uint32_t>();
  std::string name(reader.Take(name_size));
  std::replace(name.begin(), name.end(), '\\', '/');  // Some Windows tools write backslashes.
  ReadZip64Sizes(reader.Take(extra_size), record);
  reader.Take(comment_size);
  return {std::move(name), record};
}

Bytes Inflate(std::string_view deflated, uint64_t size, const std::string& name) {
  MRT_CHECK_FILE(size / kBestDeflateRatio <= deflated.size(), "zip record ", name,
                 " claims an impossible size");
  char* output;
  Bytes inflated = Bytes::Allocate(size, &output);
  z_stream stream = {};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  stream.next_in = reinterpret_cast<const Bytef*>(deflated.data());
  stream.next_out = reinterpret_cast<Bytef*>(output);
  int status = Z_OK;
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  while (status == Z_OK) {
    constexpr uint64_t kStep = 4 << 20;
    Checkpoint();
    stream.avail_in = std::min<uint64_t>(deflated.size() - stream.total_in, kStep);
    stream.avail_out = std::min<uint64_t>(size - stream.total_out, kStep);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  MRT_CHECK_FILE(status == Z_STREAM_END && stream.total_out == size, "zip record ", name,
                 " is damaged: it does not inflate");
  return inflated;
}

}  // namespace

bool LooksLikeZip(std::string_view file) { return file.starts_with("PK"); }

Reader::Reader(Bytes file, int64_t inflated_limit) : file_(std::move(file)) {
  const Directory directory = FindDirectory(file_);
  ByteReader reader = ReaderAt(file_, directory.offset);
  uint64_t inflatable = std::min<int64_t>(inflated_limit, PTRDIFF_MAX);
  uint64_t storable = file_.size();
  for (uint64_t i = 0; i < directory.count; ++i) {
    Checkpoint();
    auto [name, record] = ReadEntry(reader);
    // Records that share bytes could make a small file stand for any amount of data.
    MRT_CHECK_FILE(record.stored_size <= storable,
                   "the zip archive is damaged: its records are larger than the file");
    storable -= record.stored_size;
    if (record.method != kStored) {
      MRT_REQUIRE(record.size <= inflatable, kLimitExceeded,
                  "the archive inflates to more than the limit of ", inflated_limit, " bytes");
      inflatable -= record.size;
    }
    if (!name.ends_with('/')) records_.insert_or_assign(std::move(name), record);
  }
}

std::vector<std::string> Reader::List(std::string_view folder) const {
  std::vector<std::string> names;
  for (auto record = records_.lower_bound(folder);
       record != records_.end() && record->first.starts_with(folder); ++record) {
    if (!record->first.ends_with("/.DS_Store"))
      names.push_back(record->first.substr(folder.size()));
  }
  return names;
}

Bytes Reader::Read(const Records::value_type& named_record, Check check) const {
  const auto& [name, record] = named_record;
  MRT_REQUIRE((record.flags & kEncryptedFlag) == 0, kUnsupported, "zip record ", name,
              " is encrypted");
  MRT_REQUIRE(record.method == kStored || record.method == kDeflated, kUnsupported, "zip record ",
              name, " uses compression method ", record.method, "; zip it again with deflate");
  ByteReader header = ReaderAt(file_, record.header_offset);
  ExpectSignature(header, kLocalHeaderSignature);
  header.Take(22);
  const auto name_size = header.Read<uint16_t>();
  header.Take(name_size + header.Read<uint16_t>());

  Bytes contents = file_.Slice(file_.size() - header.rest().size(), record.stored_size);
  if (record.method == kDeflated) contents = Inflate(contents.view(), record.size, name);
  if (check == kChecked || record.method == kDeflated) {
    MRT_CHECK_FILE(Checksum(contents.view()) == record.checksum, "zip record ", name,
                   " is damaged: its checksum is wrong");
  }
  return contents;
}

}  // namespace mrt::zip
