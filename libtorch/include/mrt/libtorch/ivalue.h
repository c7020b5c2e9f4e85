// IValue, and the containers that it can hold.
#pragma once

#include <iterator>
#include <unordered_map>

#include "mrt/libtorch/tensor.h"

namespace c10 {
inline namespace on_mrt {

class IValue;
template <typename T>
class List;
template <typename Key, typename Item>
class Dict;

// mrt checks arguments against a method's signature, so a type needs to say no more than this.
struct Type {
  mrt_kind kind;
};
using TypePtr = std::shared_ptr<const Type>;

template <mrt_kind kKind>
struct TypeOfKind {
  static TypePtr get() { return std::make_shared<Type>(Type{kKind}); }
};
using NoneType = TypeOfKind<MRT_NONE>;
using AnyType = NoneType;
using BoolType = TypeOfKind<MRT_BOOL>;
using IntType = TypeOfKind<MRT_INT>;
using FloatType = TypeOfKind<MRT_FLOAT>;
using StringType = TypeOfKind<MRT_STRING>;
using TensorType = TypeOfKind<MRT_TENSOR>;

inline TypePtr unshapedType(const TypePtr& type) { return type; }

namespace impl {
using GenericList = List<IValue>;
using GenericDict = Dict<IValue, IValue>;

struct ListItems {
  mrt_kind kind;
  std::vector<IValue> items;
};
struct DictEntries;
}  // namespace impl

namespace ivalue {
class Tuple;

struct ConstantString {
  const std::string& string() const { return text; }

  std::string text;
};
}  // namespace ivalue

// An argument or a result. Copies share a tensor or a container. Objects and enum members can only
// be passed on.
class IValue {
  template <typename T>
  using If = std::enable_if_t<T::value, int>;

 public:
  IValue() = default;
  template <typename T, If<std::is_integral<T>> = 0>
  IValue(T number) : kind_(std::is_same<T, bool>::value ? MRT_BOOL : MRT_INT), number_(number) {}
  IValue(double number) : kind_(MRT_FLOAT), number_(number) {}
  IValue(const Scalar& number)
      : kind_(number.isFloatingPoint() ? MRT_FLOAT : MRT_INT), number_(number) {}
  IValue(const at::Tensor& tensor) : kind_(MRT_TENSOR), tensor_(tensor) {}
  IValue(const char* text) : IValue(std::string(text)) {}
  IValue(std::string text)
      : IValue(MRT_STRING,
               std::make_shared<ivalue::ConstantString>(ivalue::ConstantString{std::move(text)})) {}
  IValue(intrusive_ptr<ivalue::Tuple> tuple) : IValue(MRT_TUPLE, std::move(tuple)) {}
  template <typename... Items>
  IValue(const std::tuple<Items...>& items) : IValue(items, std::index_sequence_for<Items...>()) {}
  template <typename T>
  IValue(const List<T>& list) : IValue(MRT_LIST, list.list_) {}
  template <typename T>
  IValue(ArrayRef<T> items) : IValue(List<T>(items)) {}
  template <typename T>
  IValue(const std::vector<T>& items) : IValue(List<T>(items.begin(), items.end())) {}
  template <typename Key, typename Item>
  IValue(const Dict<Key, Item>& dict) : IValue(MRT_DICT, dict.dict_) {}
  template <typename T>
  IValue(const optional<T>& item) : IValue(item ? IValue(*item) : IValue()) {}
  IValue(decltype(nullopt)) {}

  static IValue FromMrt(const mrt_libtorch::Value& value);
  mrt_libtorch::Value mrt_handle() const;

  TypePtr type() const { return std::make_shared<Type>(Type{kind_}); }
  std::string tagKind() const { return NameOf(kind_); }

  bool isNone() const { return kind_ == MRT_NONE; }
  bool isBool() const { return kind_ == MRT_BOOL; }
  bool isInt() const { return kind_ == MRT_INT; }
  bool isDouble() const { return kind_ == MRT_FLOAT; }
  bool isString() const { return kind_ == MRT_STRING; }
  bool isTensor() const { return kind_ == MRT_TENSOR; }
  bool isTuple() const { return kind_ == MRT_TUPLE; }
  bool isList() const { return kind_ == MRT_LIST; }
  bool isGenericDict() const { return kind_ == MRT_DICT; }
  bool isBoolList() const { return IsListOf(MRT_BOOL); }
  bool isIntList() const { return IsListOf(MRT_INT); }
  bool isDoubleList() const { return IsListOf(MRT_FLOAT); }
  bool isTensorList() const { return IsListOf(MRT_TENSOR); }

  bool toBool() const { return Expect(MRT_BOOL).number_.toBool(); }
  int64_t toInt() const { return Expect(MRT_INT).number_.toLong(); }
  double toDouble() const { return Expect(MRT_FLOAT).number_.toDouble(); }
  const at::Tensor& toTensor() const& { return Expect(MRT_TENSOR).tensor_; }
  at::Tensor& toTensor() & { return Expect(MRT_TENSOR), tensor_; }
  at::Tensor toTensor() && { return Expect(MRT_TENSOR).tensor_; }
  intrusive_ptr<ivalue::ConstantString> toString() const {
    return Held<ivalue::ConstantString>(MRT_STRING);
  }
  const std::string& toStringRef() const { return toString()->text; }
  intrusive_ptr<ivalue::Tuple> toTuple() const { return Held<ivalue::Tuple>(MRT_TUPLE); }
  ivalue::Tuple& toTupleRef() const { return *toTuple(); }
  ArrayRef<IValue> toListRef() const { return Held<impl::ListItems>(MRT_LIST)->items; }
  impl::GenericList toList() const;
  List<bool> toBoolList() const;
  List<int64_t> toIntList() const;
  List<double> toDoubleList() const;
  List<at::Tensor> toTensorList() const;
  std::vector<int64_t> toIntVector() const;
  std::vector<double> toDoubleVector() const;
  std::vector<at::Tensor> toTensorVector() const;
  impl::GenericDict toGenericDict() const;

  template <typename T>
  decltype(auto) to() const {
    return As(static_cast<T*>(nullptr));
  }

 private:
  IValue(mrt_kind kind, std::shared_ptr<void> held) : kind_(kind), held_(std::move(held)) {}
  template <typename Tuple, size_t... kIndex>
  IValue(const Tuple& items, std::index_sequence<kIndex...>);

  static const char* NameOf(mrt_kind kind) {
    constexpr const char* kNames[] = {
        "None",   "Bool",        "Int",   "Double",      "ComplexDouble", "String", "Device",
        "Tensor", "GenericList", "Tuple", "GenericDict", "Object",        "Enum"};
    return kind <= MRT_ENUM_MEMBER ? kNames[kind] : "InvalidTag";
  }

  const IValue& Expect(mrt_kind kind) const {
    TORCH_CHECK(kind_ == kind, "Expected ", NameOf(kind), " but got ", NameOf(kind_));
    return *this;
  }
  template <typename T>
  std::shared_ptr<T> Held(mrt_kind kind) const {
    return std::static_pointer_cast<T>(Expect(kind).held_);
  }
  bool IsListOf(mrt_kind kind) const {
    return isList() && Held<impl::ListItems>(MRT_LIST)->kind == kind;
  }

  const IValue& As(IValue*) const { return *this; }
  bool As(bool*) const { return toBool(); }
  int64_t As(int64_t*) const { return toInt(); }
  double As(double*) const { return toDouble(); }
  float As(float*) const { return static_cast<float>(toDouble()); }
  const std::string& As(std::string*) const { return toStringRef(); }
  const at::Tensor& As(at::Tensor*) const { return toTensor(); }
  template <typename T>
  List<T> As(List<T>*) const {
    return List<T>(Held<impl::ListItems>(MRT_LIST));
  }
  template <typename T>
  std::vector<T> As(std::vector<T>*) const {
    return to<List<T>>().vec();
  }
  template <typename Key, typename Item>
  Dict<Key, Item> As(Dict<Key, Item>*) const {
    return Dict<Key, Item>(Held<impl::DictEntries>(MRT_DICT));
  }

  mrt_kind kind_ = MRT_NONE;
  Scalar number_ = 0;
  at::Tensor tensor_;
  std::shared_ptr<void> held_;
};

class ivalue::Tuple {
 public:
  explicit Tuple(std::vector<IValue> items) : items_(std::move(items)) {}

  static intrusive_ptr<Tuple> create(std::vector<IValue> items) {
    return std::make_shared<Tuple>(std::move(items));
  }
  template <typename... Items>
  static intrusive_ptr<Tuple> create(const Items&... items) {
    return std::make_shared<Tuple>(std::vector<IValue>{IValue(items)...});
  }

  const std::vector<IValue>& elements() const { return items_; }
  size_t size() const { return items_.size(); }

 private:
  std::vector<IValue> items_;
};

template <typename Tuple, size_t... kIndex>
IValue::IValue(const Tuple& items, std::index_sequence<kIndex...>)
    : IValue(ivalue::Tuple::create(std::get<kIndex>(items)...)) {}

}  // namespace on_mrt
}  // namespace c10
