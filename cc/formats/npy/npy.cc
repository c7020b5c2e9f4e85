#include "cc/formats/npy/npy.h"

#include <algorithm>
#include <numeric>

#include "cc/base/arithmetic.h"
#include "cc/formats/stored/stored_tensor.h"

namespace mrt::npy {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// By dtype number; empty where NumPy has no such type.
constexpr std::string_view kCodes[kDTypeCount] = {"u1", "i1", "i2", "i4", "i8",  "f2",
                                                  "f4", "f8", "",   "c8", "c16", "b1"};

// The header is a Python dict. Returns what stands between `open` and `close` after the key.
std::string_view Field(std::string_view header, std::string_view key, char open,
                       const char* close) {
  const size_t name = header.find(Concat("'", key, "'"));
  MRT_CHECK_FILE(name != std::string_view::npos, "the .npy header lacks its ", key);
  header.remove_prefix(name + key.size() + 2);
  const size_t start = header.find(open);
  MRT_CHECK_FILE(start != std::string_view::npos, "the .npy header has a malformed ", key);
  header.remove_prefix(start + 1);
  return header.substr(0, header.find_first_of(close));
}

Dims ParseShape(std::string_view text) {
  Dims shape;
  for (size_t start; (start = text.find_first_not_of(", ")) != std::string_view::npos;) {
    text.remove_prefix(start);
    const std::string_view digits = text.substr(0, text.find_first_of(", "));
    const std::optional<int64_t> size = ParseInteger(digits);
    MRT_CHECK_FILE(size, "the .npy header has a malformed shape");
    shape.push_back(*size);
    text.remove_prefix(digits.size());
  }
  return shape;
}

Bytes SwapBytes(const Bytes& data, int64_t word) {
  char* swapped;
  Bytes copy = Bytes::Allocate(data.size(), &swapped);
  for (size_t i = 0; i < data.size(); i += word)
    std::reverse_copy(data.data() + i, data.data() + i + word, swapped + i);
  return copy;
}

}  // namespace

bool LooksLikeNpy(std::string_view file) { return file.starts_with(kMagic); }

Tensor Read(const Bytes& file) {
  ByteReader reader(file.view(), "the .npy file");
  reader.Take(kMagic.size());
  const bool first_version = reader.Take(2)[0] == 1;
  const std::string_view header =
      reader.Take(first_version ? reader.Read<uint16_t>() : reader.Read<uint32_t>());

  const std::string_view descriptor = Field(header, "descr", '\'', "'");
  const auto* code = descriptor.size() < 2
                         ? std::end(kCodes)
                         : std::find(kCodes, std::end(kCodes), descriptor.substr(1));
  MRT_REQUIRE(code != std::end(kCodes), kUnsupported, "arrays of NumPy type '", descriptor,
              "' cannot be read; convert with astype, for instance to float32 or int64");
  const DType dtype = DTypeFromNumber(code - kCodes);

  const Dims shape = ParseShape(Field(header, "shape", '(', ")"));
  Dims order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (Field(header, "fortran_order", ':', ",}").ends_with("True"))
    std::reverse(order.begin(), order.end());

  const size_t start = file.size() - reader.rest().size();
  Bytes data = file.Slice(start, CheckedMul(ElementCount(shape), ElementSize(dtype)));
  if (descriptor[0] == '>') data = SwapBytes(data, ElementSize(RealDType(dtype)));
  return {StorageFromFile(std::move(data), dtype), dtype, shape, DenseStridesInOrder(shape, order)};
}

void Write(const Tensor& tensor, ByteSink sink) {
  const std::string_view code = kCodes[static_cast<int>(tensor.dtype())];
  MRT_REQUIRE(!code.empty(), kUnsupported, "NumPy has no ", tensor.dtype(), " type; save as .pt");
  MRT_REQUIRE(tensor.IsContiguous(), kInternal, "only a row-major tensor can be written as .npy");
  std::string header = Concat("{'descr': '", tensor.element_size() == 1 ? "|" : "<", code,
                              "', 'fortran_order': False, 'shape': (", Join(tensor.sizes()),
                              tensor.rank() == 1 ? ",), }" : "), }");
  std::string prefix = Concat(kMagic, '\1', '\0');
  const size_t before = prefix.size() + sizeof(uint16_t);
  header.resize(RoundUp(before + header.size() + 1, 64) - before, ' ');
  header.back() = '\n';
  AppendLittleEndian(prefix, static_cast<uint16_t>(header.size()));
  sink(prefix + header);
  sink({reinterpret_cast<const char*>(tensor.bytes()),
        static_cast<size_t>(tensor.numel() * tensor.element_size())});
}

}  // namespace mrt::npy
