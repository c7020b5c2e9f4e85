// The files in testdata/exported, which releases of PyTorch wrote with torch.export.
#pragma once

#include "cc/testing/models.h"

namespace mrt {

// Such as "2.9.1/layers.pt2".
Bytes ReadExported(const std::string& name);
std::shared_ptr<Model> LoadExported(const std::string& name, const LoadOptions& options = {});

// A copy of an archive, in which `edit` may change each record's name and contents. One whose name
// it clears is left out.
Bytes Edited(const Bytes& archive,
             FunctionRef<void(std::string& name, std::string& contents)> edit);

// Replaces the first `from` in the record whose name ends in `record`, and fails if there is none.
Bytes Replacing(const Bytes& archive, std::string_view record, std::string_view from,
                std::string_view to);

}  // namespace mrt
