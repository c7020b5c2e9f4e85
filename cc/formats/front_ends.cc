#include "cc/formats/front_ends.h"

#include "cc/formats/bytecode/lite_archive.h"
#include "cc/formats/megengine/program.h"
#include "cc/formats/megengine/reader.h"
#include "cc/formats/native/container.h"
#include "cc/formats/native/reader.h"
#include "cc/formats/pt2/program.h"
#include "cc/formats/ptmf/reader.h"
#include "cc/formats/torchscript/program.h"

namespace mrt {
namespace {

using ProgramPointer = std::unique_ptr<ir::Program>;

Archive CheckedAsModel(Archive archive, const ReadOptions& options) {
  MRT_REQUIRE(archive.HoldsCode(), kUnsupported,
              "this file was written by torch.save: it holds values, such as a state_dict "
              "checkpoint, but no program. Export the model in Python with "
              "torch.export.save, or torch.jit.script and save");
  if (options.verify_checksums) archive.VerifyChecksums();
  return archive;
}

ProgramPointer ReadMrt(const Bytes& file, OperatorSet& operators, const ReadOptions& options) {
  if (!native::LooksLikeMrt(file.view())) return nullptr;
  (options.verify_checksums ? native::VerifyChecksum : native::CheckComplete)(file);
  return native::Read(file, operators);
}

ProgramPointer ReadPt2(const Bytes& file, OperatorSet& operators, const ReadOptions& options) {
  MRT_REQUIRE(file.size() < 8 || file.view().substr(4, 3) != "ET1", kUnsupported,
              "this is an ExecuTorch program, which only that runtime can run. Save the exported "
              "program that it was lowered from, with torch.export.save");
  std::optional<pt2::Package> package = pt2::Package::Open(file, options.limits);
  if (!package) return nullptr;
  if (options.verify_checksums) package->VerifyChecksums();
  return pt2::ReadProgram(*std::move(package), operators, options.limits);
}

ProgramPointer ReadBytecode(const Bytes& file, OperatorSet& operators, const ReadOptions& options) {
  if (options.prefer_source || !zip::LooksLikeZip(file.view())) return nullptr;
  Archive archive(file, options.limits);
  if (!archive.Has(bytecode::kBytecodeRecord)) return nullptr;
  return bytecode::ReadLiteArchive(CheckedAsModel(std::move(archive), options), operators);
}

ProgramPointer ReadFlatbuffer(const Bytes& file, OperatorSet& operators,
                              const ReadOptions& options) {
  if (options.prefer_source || !ptmf::LooksLikePtmf(file.view())) return nullptr;
  return ptmf::ReadBytecode(file, operators);
}

ProgramPointer ReadSource(const Bytes& file, OperatorSet& operators, const ReadOptions& options) {
  if (ptmf::LooksLikePtmf(file.view()))
    return torchscript::MakeProgram(ptmf::ReadSources(file), operators);
  if (!zip::LooksLikeZip(file.view())) return nullptr;
  Archive archive(file, options.limits);
  if (archive.Has("model.json") && !archive.Has("version")) return nullptr;  // It is a .pt2 file.
  return torchscript::ReadArchive(CheckedAsModel(std::move(archive), options), operators);
}

ProgramPointer ReadMegEngine(const Bytes& file, OperatorSet& operators, const ReadOptions&) {
  if (!megengine::LooksLikeMegEngine(file.view())) return nullptr;
  return megengine::ReadProgram(file, operators);
}

std::optional<ir::FileFacts> ReadMrtFacts(const Bytes& file, const Limits&) {
  if (!native::LooksLikeMrt(file.view())) return std::nullopt;
  const OperatorTable no_operators = {};
  OperatorSet operators(no_operators);
  return native::Read(file, operators)->facts;
}

std::optional<ir::FileFacts> ReadPt2Facts(const Bytes& file, const Limits& limits) {
  const std::optional<pt2::Package> package = pt2::Package::Open(file, limits);
  return package ? std::optional(package->ReadFacts()) : std::nullopt;
}

std::optional<ir::FileFacts> ReadArchiveFacts(const Bytes& file, const Limits& limits) {
  if (!zip::LooksLikeZip(file.view())) return std::nullopt;
  return Archive(file, limits).ReadFacts();
}

std::optional<ir::FileFacts> ReadFlatbufferFacts(const Bytes& file, const Limits&) {
  if (!ptmf::LooksLikePtmf(file.view())) return std::nullopt;
  return ptmf::ReadFacts(file);
}

}  // namespace

const FrontEnd kMrtFrontEnd = {ReadMrt, ReadMrtFacts};
const FrontEnd kPt2FrontEnd = {ReadPt2, ReadPt2Facts};
const FrontEnd kBytecodeFrontEnd = {ReadBytecode, ReadArchiveFacts};
const FrontEnd kFlatbufferFrontEnd = {ReadFlatbuffer, ReadFlatbufferFacts};
const FrontEnd kTorchScriptFrontEnd = {ReadSource, ReadArchiveFacts};
const FrontEnd kMegEngineFrontEnd = {ReadMegEngine};

}  // namespace mrt
