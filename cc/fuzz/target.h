// What is fuzzed. A target may throw an Error, as any bad input should; all else is a finding.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cc/base/bytes.h"

namespace mrt::fuzz {

struct Target {
  enum Shape : uint8_t {
    kPlain,
    kHeaded,   // The first line says what the rest is for, and is not mutated.
    kOffsets,  // Parts point at each other, so most mutations must move nothing.
  };

  const char* name;
  void (*run)(std::string_view input);
  std::vector<std::string> (*seeds)();  // Made from testdata/.
  Shape shape = kPlain;
};

std::span<const Target> Targets();

// Aborts if the target reports a fault in mrt. Returns whether the input was accepted.
bool Run(const Target& target, std::string_view input);

// The regular files of a folder, in order, whose names end in one of these ways.
std::vector<std::string> FilesIn(const std::string& folder,
                                 std::vector<std::string_view> endings = {""});

std::pair<std::string_view, std::string_view> SplitHeading(std::string_view input);

// parsers.cc
void RunZip(std::string_view input);
void RunPickle(std::string_view input);
void RunNpy(std::string_view input);
void RunNpz(std::string_view input);
void RunType(std::string_view input);

// media.cc
void RunWav(std::string_view input);
void RunExif(std::string_view input);
void RunBmp(std::string_view input);
// The input gives an image's format, planes and strides, a transform, and a tensor's shape.
void RunImage(std::string_view input);
std::vector<std::string> ImageSeeds();

// models.cc: these load the model, and call its methods within tight limits.
void RunModelFile(std::string_view input);
// The heading names an archive, and a record to replace.
void RunWithRecord(std::string_view input);

// operators.cc: the heading names an operator, and the rest shapes its arguments.
void RunOperator(std::string_view input);
std::vector<std::string> OperatorSeeds();

}  // namespace mrt::fuzz
