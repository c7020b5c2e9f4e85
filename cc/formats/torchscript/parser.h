#pragma once

#include "cc/formats/torchscript/source_file.h"
#include "cc/formats/torchscript/syntax.h"

namespace mrt::torchscript {

// Reads classes and their members, and only notes where each function is.
FileOutline ParseOutline(const SourceFile& file);

FunctionSyntax ParseFunction(const SourceFile& file, const FunctionOutline& outline);

}  // namespace mrt::torchscript
