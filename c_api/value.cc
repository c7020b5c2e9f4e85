#include "c_api/boundary.h"

namespace mrt::c_api {
namespace {

static_assert(int{Value::kNone} == MRT_NONE && int{Value::kTensor} == MRT_TENSOR &&
              int{Value::kEnum} == MRT_ENUM_MEMBER);

size_t Count(const Value& value) {
  return value.is(Value::kDict) ? value.AsDict().size() : value.AsContainer().items().size();
}

void CheckIndex(const Value& value, size_t index) {
  MRT_CHECK(index < Count(value), value, " has no item ", index);
}

Value ItemOf(const Value& value, size_t index) {
  CheckIndex(value, index);
  return value.is(Value::kDict) ? value.AsDict().value(index) : value.AsContainer().items()[index];
}

Value KeyOf(const Value& value, size_t index) {
  CheckIndex(value, index);
  if (value.is(Value::kDict)) return value.AsDict().key(index);
  const TypeRef& type = value.AsContainer().type();
  if (!type) return {};
  const std::vector<std::string>& names =
      value.is(Value::kObject) ? value.AsObject().slot_names : type->fields;
  return index < names.size() ? Value(names[index]) : Value();
}

Value Find(const Value& value, const std::string& key) {
  if (const Value* item = value.is(Value::kDict) ? value.AsDict().Find(key) : nullptr) return *item;
  for (size_t index = 0; !value.is(Value::kDict) && index < Count(value); ++index) {
    const Value name = KeyOf(value, index);
    if (!name.is_none() && name.AsString() == key) return ItemOf(value, index);
  }
  Fail(ErrorCode::kNotFound, value, " has no item named ", key);
}

}  // namespace

extern "C" {

mrt_status mrt_value_new_none(mrt_value** value) {
  return CreateValue(value, [] { return Value(); });
}

mrt_status mrt_value_new_bool(bool flag, mrt_value** value) {
  return CreateValue(value, [&] { return flag; });
}

mrt_status mrt_value_new_int(int64_t number, mrt_value** value) {
  return CreateValue(value, [&] { return number; });
}

mrt_status mrt_value_new_float(double number, mrt_value** value) {
  return CreateValue(value, [&] { return number; });
}

mrt_status mrt_value_new_complex(double real, double imaginary, mrt_value** value) {
  return CreateValue(value, [&] { return ComplexNumber{real, imaginary}; });
}

mrt_status mrt_value_new_string(const char* text, size_t size, mrt_value** value) {
  return CreateValue(
      value, [&] { return std::string(std::string_view(SpanOf(text, size).data(), size)); });
}

mrt_status mrt_value_new_device(const char* name, mrt_value** value) {
  return CreateValue(value, [&] { return Value::NewDevice(Need(name)); });
}

mrt_status mrt_value_new_list(mrt_value* const* items, size_t count, mrt_value** value) {
  return CreateValue(value, [&] { return Value::NewList(ValuesOf(items, count)); });
}

mrt_status mrt_value_new_tuple(mrt_value* const* items, size_t count, mrt_value** value) {
  return CreateValue(value, [&] { return Value::NewTuple(ValuesOf(items, count)); });
}

mrt_status mrt_value_new_dict(mrt_value* const* keys, mrt_value* const* items, size_t count,
                              mrt_value** value) {
  return CreateValue(value, [&] {
    Ref<Dict> dict = Make<Dict>();
    for (size_t i = 0; i < count; ++i)
      dict->Set(Open(Need(keys)[i]).value, Open(Need(items)[i]).value);
    return dict;
  });
}

mrt_status mrt_value_new_object(const char* class_name, const char* const* names,
                                mrt_value* const* attributes, size_t count, mrt_value** value) {
  return CreateValue(value, [&] {
    Ref<Object> object = Make<Object>(Type::Named(Need(class_name)));
    for (size_t slot = 0; slot < count; ++slot) {
      object->slot_names.emplace_back(Need(Need(names)[slot]));
      object->SetSlot(slot, Open(Need(attributes)[slot]).value);
    }
    return object;
  });
}

mrt_status mrt_value_new_enum_member(const char* class_name, const mrt_value* member_value,
                                     mrt_value** value) {
  return CreateValue(value, [&] {
    return Value::NewEnum(Type::Named(Need(class_name)), Open(member_value).value);
  });
}

mrt_status mrt_value_share(const mrt_value* original, mrt_value** value) {
  return CreateValue(value, [&] { return Open(original).value; });
}

void mrt_value_release(mrt_value* value) { Release(value); }

mrt_status mrt_value_kind(const mrt_value* value, mrt_kind* kind) {
  return Guard([&] { *Need(kind) = static_cast<mrt_kind>(Open(value).value.kind()); });
}

mrt_status mrt_value_get_bool(const mrt_value* value, bool* flag) {
  return Guard([&] { *Need(flag) = Open(value).value.AsBool(); });
}

mrt_status mrt_value_get_int(const mrt_value* value, int64_t* number) {
  return Guard([&] { *Need(number) = Open(value).value.AsInt(); });
}

mrt_status mrt_value_get_float(const mrt_value* value, double* number) {
  return Guard([&] { *Need(number) = Open(value).value.AsFloat(); });
}

mrt_status mrt_value_get_complex(const mrt_value* value, double* real, double* imaginary) {
  return Guard([&] {
    const ComplexNumber number = Open(value).value.AsComplex();
    *Need(real) = number.real;
    *Need(imaginary) = number.imag;
  });
}

mrt_status mrt_value_get_string(const mrt_value* value, const char** text, size_t* size) {
  return Guard([&] {
    const Value& held = Open(value).value;
    const std::string& string = held.is(Value::kDevice) ? held.AsDevice() : held.AsString();
    *Need(text) = string.c_str();
    if (size) *size = string.size();
  });
}

mrt_status mrt_value_count(const mrt_value* value, size_t* count) {
  return Guard([&] { *Need(count) = Count(Open(value).value); });
}

mrt_status mrt_value_item(const mrt_value* value, size_t index, mrt_value** item) {
  return CreateValue(item, [&] { return ItemOf(Open(value).value, index); });
}

mrt_status mrt_value_key(const mrt_value* value, size_t index, mrt_value** key) {
  return CreateValue(key, [&] { return KeyOf(Open(value).value, index); });
}

mrt_status mrt_value_find(const mrt_value* value, const char* key, mrt_value** item) {
  return CreateValue(item, [&] { return Find(Open(value).value, Need(key)); });
}

mrt_status mrt_value_class_name(const mrt_value* value, const char** name) {
  return Guard([&] {
    const Value& held = Open(value).value;
    *Need(name) = held.is_container() && held.AsContainer().type()
                      ? held.AsContainer().type()->name.c_str()
                      : "";
  });
}

}  // extern "C"
}  // namespace mrt::c_api
