#include "cc/ops/builtins/sequences.h"
#include "cc/ops/define.h"

namespace mrt::ops {
namespace {

void Insert(Context& context, Dict& dict, const Value& key, const Value& value) {
  if (dict.is_full())
    context.allocator().CheckAffordable(CheckedMul(dict.size(), 4 * sizeof(Value)));
  dict.Set(key, value);
}

void Update(Context& context, Dict& dict, const Dict& other) {
  for (size_t i = 0; i < other.size(); ++i) Insert(context, dict, other.key(i), other.value(i));
}

Value Lookup(const Dict& dict, const Value& key) {
  const Value* found = dict.Find(key);
  MRT_CHECK(found, "the dict has no key ", key);
  return *found;
}

Value LookupOr(const Dict& dict, const Value& key, const Value& fallback) {
  const Value* found = dict.Find(key);
  return found ? *found : fallback;
}

Value Take(Dict& dict, const Value& key) {
  Value value = Lookup(dict, key);
  dict.Erase(key);
  return value;
}

Value ListOfEntries(const Dict& dict, FunctionRef<Value(size_t)> entry) {
  std::vector<Value> items;
  items.reserve(dict.size());
  for (size_t i = 0; i < dict.size(); ++i) items.push_back(entry(i));
  return Value::NewList(std::move(items));
}

}  // namespace

MRT_OPERATOR("aten::dict", [] { return Make<Dict>(); });

MRT_OPERATOR("aten::dict.{str,int,bool,float,complex,Tensor}", [](Context& context,
                                                                  const List& pairs) {
  Ref<Dict> dict = Make<Dict>();
  for (const Value& pair : pairs.items()) {
    MRT_CHECK(pair.AsTuple().size() == 2, "expected a key and a value, but got ", pair);
    Insert(context, *dict, pair.AsTuple()[0], pair.AsTuple()[1]);
  }
  return dict;
});

MRT_OPERATOR("aten::{dict,copy}.Dict_{str,int,bool,float,complex,Tensor}",
             [](Context& context, const Dict& dict) {
               Ref<Dict> copy = Make<Dict>(dict.type());
               Update(context, *copy, dict);
               return copy;
             });

MRT_OPERATOR("aten::len.Dict_{str,int,bool,float,complex,Tensor}",
             [](const Dict& dict) { return dict.size(); });
MRT_OPERATOR("aten::__contains__.{str,int,bool,float,complex,Tensor}",
             [](const Dict& dict, const Value& key) { return dict.Find(key) != nullptr; });
MRT_OPERATOR("aten::__getitem__.Dict_{str,int,bool,float,complex,Tensor}", Lookup);
MRT_OPERATOR("aten::get.default_{str,int,bool,float,complex,Tensor}", LookupOr);
MRT_OPERATOR("aten::get.{str,int,bool,float,complex,Tensor}",
             [](const Dict& dict, const Value& key) { return LookupOr(dict, key, {}); });

MRT_OPERATOR("aten::keys.{str,int,bool,float,complex,Tensor}", [](const Dict& dict) {
  return ListOfEntries(dict, [&](size_t i) { return dict.key(i); });
});

MRT_OPERATOR("aten::values.{str,int,bool,float,complex,Tensor}", [](const Dict& dict) {
  return ListOfEntries(dict, [&](size_t i) { return dict.value(i); });
});

MRT_OPERATOR("aten::items.{str,int,bool,float,complex,Tensor}", [](const Dict& dict) {
  return ListOfEntries(dict,
                       [&](size_t i) { return Value::NewTuple({dict.key(i), dict.value(i)}); });
});

MRT_OPERATOR("aten::_set_item.{str,int,bool,float,complex,Tensor}", Insert);
MRT_OPERATOR("aten::update.{str,int,bool,float,complex,Tensor}", Update);
MRT_OPERATOR("aten::clear.{str,int,bool,float,complex,Tensor}", [](Dict& dict) { dict.Clear(); });
MRT_OPERATOR("aten::Delete.Dict_{str,int,bool,float,complex,Tensor}",
             [](Dict& dict, const Value& key) { Take(dict, key); });
MRT_OPERATOR("aten::pop.Dict_{str,int,bool,float,complex,Tensor}", Take);

MRT_OPERATOR("aten::pop.Dict_default_{str,int,bool,float,complex,Tensor}",
             [](Dict& dict, const Value& key, const Value& fallback) {
               return dict.Find(key) ? Take(dict, key) : fallback;
             });

MRT_OPERATOR("aten::setdefault.{str,int,bool,float,complex,Tensor}",
             [](Context& context, Dict& dict, const Value& key, const Value& fallback) {
               if (!dict.Find(key)) Insert(context, dict, key, fallback);
               return Lookup(dict, key);
             });

// TorchScript takes the first entry, where Python takes the last.
MRT_OPERATOR("aten::popitem.{str,int,bool,float,complex,Tensor}", [](Dict& dict) {
  MRT_CHECK(dict.size() > 0, "cannot pop from an empty dict");
  const Value key = dict.first_key();
  return Value::NewTuple({key, Take(dict, key)});
});

MRT_TRAITS("aten::update.* to_add^");
MRT_TRAITS("aten::__getitem__.* #item");
// Bytecode has an instruction for this, which PyTorch's lists of operators therefore leave out.
MRT_BECOMES("* -> aten::__getitem__.Dict_str");

}  // namespace mrt::ops
