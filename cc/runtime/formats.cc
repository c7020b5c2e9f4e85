#include "cc/runtime/formats.h"

#include "cc/formats/bytecode/lite_archive.h"
#include "cc/formats/npy/npy.h"
#include "cc/formats/ptmf/reader.h"
#include "cc/formats/torchscript/program.h"
#include "cc/runtime/results.h"

namespace mrt {
namespace {

constexpr const char* kHowToExport =
    "Export the model in Python with torch.jit.script(model).save(path), or torch.jit.trace";

// For files that people mistake for the right one.
[[noreturn]] void RefuseForeign(std::string_view file, const char* wanted) {
  using namespace std::string_view_literals;
  struct Mark {
    size_t offset;
    std::string_view bytes;
    const char* what;
  };
  static constexpr Mark kMarks[] = {
      {0, "version https://git-lfs", "a Git LFS pointer; run git lfs pull to get the real file"},
      {0, "\x80\x02\x8a\x0a",
       "in the format that torch.save used before PyTorch 1.6; load it and save it again"},
      {0, "\x93NUMPY", "a NumPy array"},
      {0, "\x89PNG", "a picture"},
      {0, "\xff\xd8\xff", "a picture"},
      {0, "\x1f\x8b", "compressed with gzip; unpack it first"},
      {0, "<", "a web page or XML, perhaps from a failed download"},
      {0, "GGUF", "a GGUF file"},
      {4, "PTMF", "a model"},
      {4, "TFL3", "a TensorFlow Lite model"},
      {4, "ET1", "an ExecuTorch program"},
      {5, "\0\0\0{\""sv, "a safetensors file, which holds only weights"},
      {2, "\x12\x07pytorch", "an ONNX model"},
  };
  MRT_CHECK_FILE(!file.empty(), "the file is empty");
  for (const Mark& mark : kMarks) {
    MRT_REQUIRE(!file.substr(std::min(mark.offset, file.size())).starts_with(mark.bytes),
                kUnsupported, "this is not ", wanted, ": it is ", mark.what);
  }
  MRT_CHECK_FILE(file.size() >= 8, "the file is cut short after ", file.size(), " bytes");
  Fail(ErrorCode::kUnsupported, "this is not ", wanted,
       ": its first bytes match no format that mrt reads");
}

bool HoldsCode(const Archive& archive) {
  return archive.Has(bytecode::kBytecodeRecord) || archive.Has("constants.pkl") ||
         archive.Has("model.json");
}

void RefuseDelegates(const ir::Recipe& recipe) {
  constexpr std::string_view kLowered = "torch.jit.LoweredModule.";
  for (const ir::Recipe::Step& step : recipe.steps) {
    const std::string& name = step.object.AsObject().class_name();
    if (!name.starts_with("torch.jit.") || name.find("LoweredModule") == std::string::npos)
      continue;
    const std::string back_end = name.starts_with(kLowered) ? name.substr(kLowered.size())
                                                            : name.substr(name.rfind('.') + 1);
    Fail(ErrorCode::kUnsupported, "the model was lowered to the delegate back end ",
         back_end.substr(0, std::min(back_end.find('.'), back_end.find("LoweredModule"))),
         ", whose code only that back end can run. Export the model again without lowering it");
  }
}

std::unique_ptr<ir::Program> ReadProgram(const Bytes& file, OperatorSet& operators,
                                         const Limits& limits, bool prefer_source) {
  if (ptmf::LooksLikePtmf(file.view())) {
    std::unique_ptr<ir::Program> program =
        prefer_source ? nullptr : ptmf::ReadBytecode(file, operators);
    return program ? std::move(program)
                   : torchscript::MakeProgram(ptmf::ReadSources(file), operators);
  }
  if (!zip::LooksLikeZip(file.view())) RefuseForeign(file.view(), "a model that mrt can run");
  Archive archive(file, limits);
  MRT_REQUIRE(HoldsCode(archive), kUnsupported,
              "this file was written by torch.save: it holds values, such as a state_dict "
              "checkpoint, but no program. ",
              kHowToExport);
  if (prefer_source || !archive.Has(bytecode::kBytecodeRecord))
    return torchscript::ReadArchive(std::move(archive), operators);
  return bytecode::ReadLiteArchive(std::move(archive), operators);
}

}  // namespace

std::unique_ptr<ir::Program> OpenProgram(const Bytes& file, OperatorSet& operators,
                                         const Limits& limits, bool prefer_source) {
  std::unique_ptr<ir::Program> program = ReadProgram(file, operators, limits, prefer_source);
  const int64_t version = program->facts.operator_version;
  MRT_REQUIRE(version >= 0 && version <= OperatorSet::kNewestVersion, kUnsupported,
              "the file has operator version ", version, ", and mrt knows versions up to ",
              OperatorSet::kNewestVersion);
  RefuseDelegates(program->recipe);
  MRT_CHECK_FILE(program->recipe.root.is(Value::kObject), "the file's root is ",
                 program->recipe.root, ", not a module");
  return program;
}

std::map<std::string, Bytes> ReadExtraFiles(const Bytes& file, const Limits& limits) {
  return (ptmf::LooksLikePtmf(file.view()) ? ptmf::ReadFacts(file)
                                           : Archive(file, limits).ReadFacts())
      .extra_files;
}

Value LoadValue(const Bytes& file) {
  if (npy::LooksLikeNpy(file.view())) return npy::Read(file);
  if (!zip::LooksLikeZip(file.view())) RefuseForeign(file.view(), "a .pt or .npy file of values");
  Archive archive(file, Limits());
  MRT_REQUIRE(!HoldsCode(archive), kUnsupported,
              "this is a model, not values that torch.save wrote");
  return archive.ReadPickle("data.pkl", "data/", nullptr);
}

void SaveValue(const Value& value, ValueFormat format, ByteSink sink) {
  if (format == ValueFormat::kTorch) return WriteArchive(value, sink);
  MRT_CHECK(value.is(Value::kTensor), "a .npy file holds one tensor, not ", value,
            "; save it as .pt");
  Context context;
  npy::Write(RowMajor(context, value).AsTensor(), sink);
}

}  // namespace mrt
