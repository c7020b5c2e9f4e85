#include "cc/formats/megengine/reader.h"

#include "cc/formats/megengine/decoder.h"
#include "cc/formats/megengine/verified.h"

namespace mrt::megengine {
namespace {

constexpr std::string_view kTestTag = "mgbtest0";
constexpr std::string_view kPackTag = "packed_model";
constexpr std::string_view kLegacyTag = "mgb000";
constexpr uint32_t kNewestWriter = 101304;

bool IsVersion1(std::string_view file) {
  return file.starts_with("MGBC") || file.starts_with("MGBS");
}

bool IsVersion2(std::string_view file) { return file.size() >= 12 && file.substr(8, 4) == "mgv2"; }

// Reads graphs that follow one another.
class Cursor {
 public:
  explicit Cursor(const Bytes& bytes)
      : bytes_(bytes), reader_(bytes.view(), "the MegEngine file") {}

  ByteReader& reader() { return reader_; }

  File ReadGraph() {
    const std::string_view start = reader_.rest();
    MRT_REQUIRE(!start.starts_with(kLegacyTag), kUnsupported,
                "this is MegEngine's legacy mgb000 format, which its open releases cannot read "
                "either. Dump the model again with MegEngine 1.0 or later");
    File file;
    if (IsVersion1(start)) {
      file.framing = Concat("v1 ", start.substr(0, 4));
      reader_.Take(start.starts_with("MGBC") ? 16 : 8);
      const Bytes values = Take(reader_.Read<uint64_t>());
      DecodeVersion1(TakeFlatbuffer(), values, file);
    } else {
      MRT_CHECK_FILE(IsVersion2(start), "a graph in the MegEngine file is damaged or cut short");
      file.framing = "v2";
      DecodeVersion2(TakeFlatbuffer(), file);
    }
    return file;
  }

 private:
  Bytes Take(uint64_t size) {
    return bytes_.Slice(reader_.Take(size).data() - bytes_.data(), size);
  }

  Bytes TakeFlatbuffer() {
    return Take(sizeof(uint32_t) + uint64_t{ByteReader(reader_).Read<uint32_t>()});
  }

  Bytes bytes_;
  ByteReader reader_;
};

std::vector<Tensor> ValuesOf(const Graph& test_case) {
  test_case.RequireKnownOperators();
  std::vector<Tensor> values(test_case.variable_names.size());
  for (const Step& step : test_case.steps) values[step.outputs[0]] = step.tensor.value;
  std::vector<Tensor> outputs;
  for (const VariableId output : test_case.outputs) {
    MRT_CHECK_FILE(values[output].defined(), "a test case is not made of constants");
    outputs.push_back(values[output]);
  }
  return outputs;
}

File ReadWithTestCases(const Bytes& bytes) {
  Cursor cursor(bytes);
  if (!bytes.view().starts_with(kTestTag)) return cursor.ReadGraph();
  cursor.reader().Take(kTestTag.size());
  const uint32_t count = cursor.reader().Read<uint32_t>();
  File file = cursor.ReadGraph();
  file.framing += ", with test cases";
  const size_t inputs = file.graph.Inputs().size();
  for (uint32_t i = 0; i < count; ++i) {
    file.test_cases.push_back(ValuesOf(cursor.ReadGraph().graph));
    MRT_CHECK_FILE(file.test_cases.back().size() == inputs, "test case ", i, " has ",
                   file.test_cases.back().size(), " values for ", inputs, " inputs");
  }
  return file;
}

bool IsClear(const flatbuffers::String* cipher) {
  return TextOf(cipher).empty() || TextOf(cipher) == "NONE";
}

File ReadPack(const Bytes& bytes) {
  const Verified<wire::Pack> pack(bytes.Slice(kPackTag.size(), bytes.size() - kPackTag.size()),
                                  SizePrefix::kAbsent, nullptr);
  const wire::PackEntry* entry = SizeOf(pack->entries()) == 1 ? pack->entries()->Get(0) : nullptr;
  MRT_CHECK_FILE(entry && entry->header() && entry->model(),
                 "the MegEngine Lite pack does not hold exactly one model");
  const wire::PackHeader& header = *entry->header();
  MRT_REQUIRE(IsClear(header.model_cipher()), kUnsupported,
              "the MegEngine Lite pack is encrypted with ", TextOf(header.model_cipher()),
              ". Decrypt the model, and load that");
  File file = ReadWithTestCases(pack.BytesOf(entry->model()->data()));
  file.framing += ", in a Lite pack";
  file.pack_name = TextOf(header.name());
  if (IsClear(header.info_cipher())) file.pack_info = TextOf(entry->info());
  return file;
}

std::string VersionText(uint32_t version) {
  return Concat(version / 100'000, ".", version / 100 % 1000, ".", version % 100);
}

}  // namespace

bool LooksLikeMegEngine(std::string_view file) {
  return IsVersion1(file) || IsVersion2(file) || file.starts_with(kTestTag) ||
         file.starts_with(kPackTag) || file.starts_with(kLegacyTag);
}

File Read(const Bytes& bytes) {
  File file = bytes.view().starts_with(kPackTag) ? ReadPack(bytes) : ReadWithTestCases(bytes);
  const bool is_old = file.framing.starts_with("v1 MGBS") && IsInternalVersion(file.writer_version);
  if (!is_old && file.writer_version > kNewestWriter) {
    file.warnings.push_back(Concat("the file is from MegEngine ", VersionText(file.writer_version),
                                   ", which is newer than ", VersionText(kNewestWriter),
                                   ", the last that mrt knows"));
  }
  if (file.format_version > 2) {
    file.warnings.push_back(Concat("the file has format version ", file.format_version,
                                   ", which is newer than 2, the last that mrt knows"));
  }
  return file;
}

}  // namespace mrt::megengine
