#include "cc/formats/open.h"

#include <algorithm>

namespace mrt {
namespace {

struct Mark {
  bool IsOn(std::string_view file) const {
    return file.substr(std::min(offset, file.size())).starts_with(bytes);
  }

  size_t offset;
  std::string_view bytes;
  const char* what;
};

// Only a selective build gets here with a file that mrt knows.
void RefuseUnselected(std::string_view file) {
  static constexpr Mark kFormats[] = {
      {0, "\x89MRT", "\"mrt\""},
      {0, "PK\3\4", "\"bytecode\" for a .ptl file, \"pt2\" or \"torchscript\""},
      {4, "PTMF", "\"flatbuffer\", or \"torchscript\" for its source,"},
      {8, "mgv2", "\"megengine\""},
      {0, "MGB", "\"megengine\""},
      {0, "mgb", "\"megengine\""},
      {0, "packed_model", "\"megengine\""},
  };
  for (const Mark& mark : kFormats) {
    MRT_REQUIRE(!mark.IsOn(file), kUnsupported,
                "this selective build of mrt cannot read this format. Add ", mark.what,
                " to the formats of its mrt_selection, and build it again");
  }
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

std::unique_ptr<ir::Program> ReadProgram(std::span<const FrontEnd* const> front_ends,
                                         const Bytes& file, OperatorSet& operators,
                                         const ReadOptions& options) {
  for (const FrontEnd* front_end : front_ends) {
    if (std::unique_ptr<ir::Program> program = front_end->read(file, operators, options))
      return program;
  }
  RefuseUnselected(file.view());
  RefuseForeign(file.view(), "a model that mrt can run");
}

}  // namespace

void RefuseForeign(std::string_view file, const char* wanted) {
  using namespace std::string_view_literals;
  constexpr const char* kPickle =
      "a Python pickle, such as megengine.save writes. For a MegEngine graph, trace the model "
      "with megengine.jit.trace and dump that";
  static constexpr Mark kMarks[] = {
      {0, "version https://git-lfs", "a Git LFS pointer; run git lfs pull to get the real file"},
      {0, "\x80\x02\x8a\x0a",
       "in the format that torch.save used before PyTorch 1.6; load it and save it again"},
      {0, "\x80\x02", kPickle},
      {0, "\x80\x03", kPickle},
      {0, "\x80\x04", kPickle},
      {0, "\x80\x05", kPickle},
      {0, "\x93NUMPY", "a NumPy array"},
      {0, "\x89PNG", "a picture"},
      {0, "\xff\xd8\xff", "a picture"},
      {0, "\x1f\x8b", "compressed with gzip; unpack it first"},
      {0, "<", "a web page or XML, perhaps from a failed download"},
      {0, "GGUF", "a GGUF file"},
      {0, "\x89MRT", "a model"},
      {4, "PTMF", "a model"},
      {8, "mgv2", "a model"},
      {4, "TFL3", "a TensorFlow Lite model"},
      {4, "ET1", "an ExecuTorch program"},
      {5, "\0\0\0{\""sv, "a safetensors file, which holds only weights"},
      {2, "\x12\x07pytorch", "an ONNX model"},
  };
  MRT_CHECK_FILE(!file.empty(), "the file is empty");
  for (const Mark& mark : kMarks) {
    MRT_REQUIRE(!mark.IsOn(file), kUnsupported, "this is not ", wanted, ": it is ", mark.what);
  }
  MRT_CHECK_FILE(file.size() >= 8, "the file is cut short after ", file.size(), " bytes");
  Fail(ErrorCode::kUnsupported, "this is not ", wanted,
       ": its first bytes match no format that mrt reads");
}

std::unique_ptr<ir::Program> OpenProgram(std::span<const FrontEnd* const> front_ends,
                                         const Bytes& file, OperatorSet& operators,
                                         const ReadOptions& options) {
  std::unique_ptr<ir::Program> program = ReadProgram(front_ends, file, operators, options);
  const int64_t version = program->facts.operator_version;
  MRT_REQUIRE(version >= 0 && version <= OperatorSet::kNewestVersion, kUnsupported,
              "the file has operator version ", version, ", and mrt knows versions up to ",
              OperatorSet::kNewestVersion);
  RefuseDelegates(program->recipe);
  MRT_CHECK_FILE(program->recipe.root.is(Value::kObject), "the file's root is ",
                 program->recipe.root, ", not a module");
  return program;
}

}  // namespace mrt
