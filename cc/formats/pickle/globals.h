// The Python names that a pickle may call. Nothing is imported, and no code of the file's runs.
#pragma once

#include <map>
#include <string>

#include "cc/base/function_ref.h"
#include "cc/core/value.h"

namespace mrt::pickle {

// The 4-bit storages that have been read, by key, so that each is widened once.
using SpreadStorages = std::map<std::string, Ref<Storage>>;

// Gives the storage that a key names, as `dtype`.
using StorageSource = FunctionRef<Ref<Storage>(const std::string& key, DType dtype)>;

// The earliest files keep tensors in a table. Each comes back as an enum member of this class,
// whose value is its number.
inline constexpr std::string_view kTensorNumber = "TensorNumber";

// A stand-in for the Python object of that qualified name.
Value Global(std::string name);

// Throws unless the value came from Global.
const std::string& GlobalName(const Value& global);

Value LoadPersistent(const Value& id, StorageSource storages, SpreadStorages& spread);

// What calling the global gives. Throws for one that mrt does not know.
Value Reduce(const Value& global, const Value& arguments);

}  // namespace mrt::pickle
