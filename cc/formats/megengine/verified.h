// A flatbuffer that is safe to walk.
#pragma once

#include <span>

#include "cc/base/bytes.h"
#include "files_generated.h"

namespace mrt::megengine {

enum class SizePrefix : bool { kAbsent, kPresent };

template <typename Root>
class Verified {
 public:
  Verified(const Bytes& original, SizePrefix prefix, const char* identifier) {
    MRT_REQUIRE(original.size() < FLATBUFFERS_MAX_BUFFER_SIZE, kLimitExceeded,
                "a flatbuffer cannot exceed 2 GB");
    // Generated accessors load their fields in place, so they need them aligned.
    const bool aligned = reinterpret_cast<uintptr_t>(original.data()) % alignof(int64_t) == 0;
    bytes_ = aligned ? original : Bytes::CopyOf(original.view());
    const auto* data = reinterpret_cast<const uint8_t*>(bytes_.data());
    flatbuffers::Verifier::Options options;
    options.max_tables = bytes_.size() / sizeof(flatbuffers::soffset_t);
    flatbuffers::Verifier verifier(data, bytes_.size(), options);
    const bool is_prefixed = prefix == SizePrefix::kPresent;
    MRT_CHECK_FILE(is_prefixed ? verifier.VerifySizePrefixedBuffer<Root>(identifier)
                               : verifier.VerifyBuffer<Root>(identifier),
                   "the MegEngine file is damaged or cut short. Copy or download it again");
    root_ = flatbuffers::GetRoot<Root>(data + (is_prefixed ? sizeof(uint32_t) : 0));
  }

  const Root* operator->() const { return root_; }

  // An absent vector is empty.
  Bytes BytesOf(const flatbuffers::Vector<uint8_t>* vector) const {
    if (!vector) return {};
    return bytes_.Slice(reinterpret_cast<const char*>(vector->data()) - bytes_.data(),
                        vector->size());
  }

 private:
  Bytes bytes_;
  const Root* root_;
};

// The verifier lets any field be absent. These read one as empty.
template <typename T>
uint32_t SizeOf(const flatbuffers::Vector<T>* vector) {
  return vector ? vector->size() : 0;
}

inline std::string_view TextOf(const flatbuffers::String* text) {
  return text ? text->string_view() : "";
}

inline std::string_view TextOf(const wire::Blob* blob) {
  if (!blob || !blob->data()) return "";
  return {reinterpret_cast<const char*>(blob->data()->data()), blob->data()->size()};
}

}  // namespace mrt::megengine
