// Lists and dicts, which share their items with their copies, and the parts of IValue that need
// them.
#pragma once

#include "mrt/libtorch/ivalue.h"

namespace c10 {
inline namespace on_mrt {

template <typename T>
class List {
 public:
  class iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T*;
    using reference = T;

    explicit iterator(const IValue* item) : item_(item) {}

    T operator*() const { return item_->to<T>(); }
    iterator& operator++() { return ++item_, *this; }
    iterator operator++(int) { return iterator(item_++); }
    bool operator==(const iterator& other) const { return item_ == other.item_; }
    bool operator!=(const iterator& other) const { return item_ != other.item_; }

   private:
    const IValue* item_;
  };

  List() : List(IValue(T()).type()) {}
  explicit List(const TypePtr& type)
      : List(std::make_shared<impl::ListItems>(impl::ListItems{type->kind, {}})) {}
  explicit List(std::shared_ptr<impl::ListItems> list) : list_(std::move(list)) {}
  List(std::initializer_list<T> items) : List(items.begin(), items.end()) {}
  explicit List(ArrayRef<T> items) : List(items.begin(), items.end()) {}
  template <typename Iterator>
  List(Iterator first, Iterator last) : List() {
    for (; first != last; ++first) push_back(*first);
  }

  size_t size() const { return list_->items.size(); }
  bool empty() const { return size() == 0; }
  T get(size_t index) const { return At(index).template to<T>(); }
  const T operator[](size_t index) const { return get(index); }  // Assigning would change nothing.
  void set(size_t index, const T& item) const { At(index) = item; }
  void push_back(const T& item) const { list_->items.emplace_back(item); }
  void emplace_back(const T& item) const { push_back(item); }
  void reserve(size_t count) const { list_->items.reserve(count); }
  void clear() const { list_->items.clear(); }
  iterator begin() const { return iterator(list_->items.data()); }
  iterator end() const { return iterator(list_->items.data() + size()); }
  std::vector<T> vec() const { return std::vector<T>(begin(), end()); }

 private:
  friend class IValue;

  IValue& At(size_t index) const {
    TORCH_CHECK(index < size(), "there is no item ", index, " among ", size());
    return list_->items[index];
  }

  std::shared_ptr<impl::ListItems> list_;
};

struct impl::DictEntries {
  // Equal for equal keys. A tensor is a key by its identity.
  static std::string NameOf(const IValue& key) {
    if (key.isString()) return "s" + key.toStringRef();
    if (key.isTensor()) return str("t", key.toTensor().mrt_handle());
    if (key.isDouble()) return str("f", std::hexfloat, key.toDouble() + 0.0);
    return std::to_string(key.isBool() ? key.toBool() : key.toInt());
  }

  std::vector<std::pair<IValue, IValue>> entries;
  std::unordered_map<std::string, size_t> places;
};

// Keeps the order of insertion.
template <typename Key, typename Item>
class Dict {
 public:
  // It is its own entry too.
  class iterator {
   public:
    explicit iterator(const std::pair<IValue, IValue>* entry) : entry_(entry) {}

    decltype(auto) key() const { return entry_->first.to<Key>(); }
    decltype(auto) value() const { return entry_->second.to<Item>(); }
    const iterator& operator*() const { return *this; }
    const iterator* operator->() const { return this; }
    iterator& operator++() { return ++entry_, *this; }
    iterator operator++(int) { return iterator(entry_++); }
    bool operator==(const iterator& other) const { return entry_ == other.entry_; }
    bool operator!=(const iterator& other) const { return entry_ != other.entry_; }

   private:
    const std::pair<IValue, IValue>* entry_;
  };

  Dict() = default;
  Dict(const TypePtr&, const TypePtr&) {}
  explicit Dict(std::shared_ptr<impl::DictEntries> dict) : dict_(std::move(dict)) {}

  size_t size() const { return dict_->entries.size(); }
  bool empty() const { return size() == 0; }
  iterator begin() const { return iterator(dict_->entries.data()); }
  iterator end() const { return iterator(dict_->entries.data() + size()); }
  iterator find(const Key& key) const {
    const auto found = dict_->places.find(impl::DictEntries::NameOf(key));
    return found == dict_->places.end() ? end() : iterator(&dict_->entries[found->second]);
  }
  bool contains(const Key& key) const { return find(key) != end(); }
  Item at(const Key& key) const {
    TORCH_CHECK(contains(key), "the dict has no such key");
    return find(key).value();
  }

  std::pair<iterator, bool> insert(const Key& key, const Item& item) const {
    const bool is_new = dict_->places.emplace(impl::DictEntries::NameOf(key), size()).second;
    if (is_new) dict_->entries.emplace_back(key, item);
    return {find(key), is_new};
  }
  std::pair<iterator, bool> insert_or_assign(const Key& key, const Item& item) const {
    const auto result = insert(key, item);
    dict_->entries[dict_->places[impl::DictEntries::NameOf(key)]].second = item;
    return result;
  }

 private:
  friend class IValue;

  std::shared_ptr<impl::DictEntries> dict_ = std::make_shared<impl::DictEntries>();
};

inline impl::GenericList IValue::toList() const { return to<impl::GenericList>(); }
inline List<bool> IValue::toBoolList() const { return to<List<bool>>(); }
inline List<int64_t> IValue::toIntList() const { return to<List<int64_t>>(); }
inline List<double> IValue::toDoubleList() const { return to<List<double>>(); }
inline List<at::Tensor> IValue::toTensorList() const { return to<List<at::Tensor>>(); }
inline std::vector<int64_t> IValue::toIntVector() const { return toIntList().vec(); }
inline std::vector<double> IValue::toDoubleVector() const { return toDoubleList().vec(); }
inline std::vector<at::Tensor> IValue::toTensorVector() const { return toTensorList().vec(); }
inline impl::GenericDict IValue::toGenericDict() const { return to<impl::GenericDict>(); }

inline IValue IValue::FromMrt(const mrt_libtorch::Value& value) {
  using namespace mrt_libtorch;
  const mrt_kind kind = Get(mrt_value_kind, value);
  if (kind == MRT_NONE) return {};
  if (kind == MRT_BOOL) return Get(mrt_value_get_bool, value);
  if (kind == MRT_INT) return Get(mrt_value_get_int, value);
  if (kind == MRT_FLOAT) return Get(mrt_value_get_float, value);
  if (kind == MRT_STRING) return TextOf(value);
  if (kind == MRT_TENSOR) return at::Tensor(value);
  if (kind != MRT_LIST && kind != MRT_TUPLE && kind != MRT_DICT) return IValue(kind, value);

  std::vector<IValue> items(Get(mrt_value_count, value));
  for (size_t i = 0; i < items.size(); ++i) items[i] = FromMrt(ItemOf(value, i));
  if (kind == MRT_TUPLE) return ivalue::Tuple::create(std::move(items));
  if (kind == MRT_LIST) {
    const auto is_like_first = [&](const IValue& item) { return item.kind_ == items[0].kind_; };
    const bool is_uniform =
        !items.empty() && std::all_of(items.begin(), items.end(), is_like_first);
    const mrt_kind item_kind = is_uniform ? items[0].kind_ : MRT_NONE;
    return IValue(kind,
                  std::make_shared<impl::ListItems>(impl::ListItems{item_kind, std::move(items)}));
  }
  const impl::GenericDict dict;
  for (size_t i = 0; i < items.size(); ++i)
    dict.insert(FromMrt(NewValue(mrt_value_key, value.get(), i)), items[i]);
  return dict;
}

inline mrt_libtorch::Value IValue::mrt_handle() const {
  using namespace mrt_libtorch;
  std::vector<Value> keys, items;
  switch (kind_) {
    case MRT_NONE:
    case MRT_TENSOR:
      return Box(tensor_);
    case MRT_BOOL:
      return Box(toBool());
    case MRT_INT:
    case MRT_FLOAT:
      return Box(number_);
    case MRT_STRING:
      return NewValue(mrt_value_new_string, toStringRef().data(), toStringRef().size());
    case MRT_LIST:
      return Box(toListRef());
    case MRT_TUPLE:
      for (const IValue& item : toTupleRef().elements()) items.push_back(item.mrt_handle());
      return NewValue(mrt_value_new_tuple, Pointers(items).data(), items.size());
    case MRT_DICT:
      for (const auto& entry : toGenericDict()) {
        keys.push_back(entry.key().mrt_handle());
        items.push_back(entry.value().mrt_handle());
      }
      return NewValue(mrt_value_new_dict, Pointers(keys).data(), Pointers(items).data(),
                      keys.size());
    default:
      return Held<mrt_value>(kind_);
  }
}

inline std::ostream& operator<<(std::ostream& out, const IValue& value) {
  return out << mrt_libtorch::TextOf(mrt_libtorch::Call("aten::str", value));
}

}  // namespace on_mrt
}  // namespace c10
