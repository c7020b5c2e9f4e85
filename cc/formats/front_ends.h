// The readers of model files. Each is a constant of its own, so the linker drops those that a
// selective build does not name. FRONT_ENDS in front_ends.bzl lists them.
#pragma once

#include <memory>
#include <optional>

#include "cc/base/limits.h"
#include "cc/ir/program.h"

namespace mrt {

struct ReadOptions {
  Limits limits;
  bool prefer_source = false;
  bool verify_checksums = false;
};

// Both return nothing for a file that is another front end's.
struct FrontEnd {
  std::unique_ptr<ir::Program> (*read)(const Bytes& file, OperatorSet&, const ReadOptions&);

  // Reads no code, so it works on files whose code mrt refuses. May be null.
  std::optional<ir::FileFacts> (*read_facts)(const Bytes& file, const Limits&);
};

extern const FrontEnd kMrtFrontEnd;
extern const FrontEnd kPt2FrontEnd;
extern const FrontEnd kBytecodeFrontEnd;
extern const FrontEnd kFlatbufferFrontEnd;
extern const FrontEnd kTorchScriptFrontEnd;
extern const FrontEnd kMegEngineFrontEnd;

}  // namespace mrt
