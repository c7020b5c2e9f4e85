#include "cc/testing/exported.h"

#include "cc/formats/zip/reader.h"
#include "cc/formats/zip/writer.h"

namespace mrt {

Bytes ReadExported(const std::string& name) { return MapFile("testdata/exported/" + name); }

std::shared_ptr<Model> LoadExported(const std::string& name, const LoadOptions& options) {
  return std::make_shared<Model>(ReadExported(name), options);
}

Bytes Edited(const Bytes& archive,
             FunctionRef<void(std::string& name, std::string& contents)> edit) {
  const zip::Reader original(archive, INT32_MAX);
  std::string file;
  const auto append = [&](std::string_view bytes) { file += bytes; };
  zip::Writer writer(append);
  for (const auto& record : original.records()) {
    std::string name = record.first;
    std::string contents(original.Read(record, zip::Reader::kChecked).view());
    edit(name, contents);
    if (!name.empty()) writer.Add(name, contents);
  }
  writer.Finish();
  return Bytes::CopyOf(file);
}

Bytes Replacing(const Bytes& archive, std::string_view record, std::string_view from,
                std::string_view to) {
  bool found = false;
  Bytes edited = Edited(archive, [&](const std::string& name, std::string& contents) {
    const size_t at = name.ends_with(record) ? contents.find(from) : std::string::npos;
    if (at != std::string::npos) contents.replace(at, from.size(), to);
    found |= at != std::string::npos;
  });
  EXPECT_TRUE(found) << record << " lacks " << from;
  return edited;
}

}  // namespace mrt
