#include <algorithm>
#include <list>

#include "cc/ops/builtins/comparison.h"
#include "cc/ops/builtins/sequences.h"
#include "cc/ops/define.h"

namespace mrt::ops {
namespace {

using Items = std::vector<Value>;

// `more` may be `items` itself.
void Extend(Context& context, Items& items, const Items& more) {
  const size_t count = more.size();
  Grow(context, items, count);
  for (size_t i = 0; i < count; ++i) items.push_back(more[i]);
}

Value Repeated(Context& context, const List& list, int64_t times) {
  Items items;
  const int64_t count = CheckedMul(std::ssize(list.items()), times);
  MRT_CHECK(count >= 0, "a list cannot be repeated ", times, " times");
  Grow(context, items, count);
  while (std::ssize(items) < count) Extend(context, items, list.items());
  return Value::NewList(std::move(items), list.type());
}

Value CopyOf(Context& context, const List& list) { return Repeated(context, list, 1); }

Value Pop(List& list, int64_t index) {
  Items& items = list.mutable_items();
  const auto position = items.begin() + WrapIndex(index, items.size(), "list");
  Value item = std::move(*position);
  items.erase(position);
  return item;
}

Items::const_iterator FindItem(Context& context, const List& list, const Value& wanted) {
  return std::ranges::find_if(
      list.items(), [&](const Value& item) { return ValuesEqual(context, item, wanted); });
}

int64_t IndexOfItem(Context& context, const List& list, const Value& wanted) {
  const auto found = FindItem(context, list, wanted);
  MRT_CHECK(found != list.items().end(), wanted, " is not in the list");
  return found - list.items().begin();
}

// A linked list sorts stably, and stays within bounds whatever the comparisons say.
Items Sorted(Context& context, const Items& items, bool reverse) {
  std::list<Value> sorted(items.begin(), items.end());
  sorted.sort([&](const Value& a, const Value& b) {
    return SortsBefore(context, reverse ? b : a, reverse ? a : b);
  });
  return {sorted.begin(), sorted.end()};
}

// Of numbers. Nothing beats a NaN, and a NaN beats nothing.
template <bool kLargest>
bool Beats(const Value& a, const Value& b) {
  const Scalar x = Scalar::From(kLargest ? b : a), y = Scalar::From(kLargest ? a : b);
  return x.is_integral() ? x.ToInt() < y.ToInt() : x.ToFloat() < y.ToFloat();
}

template <bool kLargest>
Value BestItem(const List& list) {
  MRT_CHECK(!list.items().empty(), "an empty list has no minimum or maximum");
  Value best = list.items()[0];
  for (const Value& item : list.items()) {
    if (Beats<kLargest>(item, best)) best = item;
  }
  return best;
}

template <bool kLargest>
Value BetterList(Context& context, const Value& first, const Value& second) {
  const List &a = first.AsList(), &b = second.AsList();
  const auto [x, y] = std::ranges::mismatch(
      a.items(), b.items(), [&](auto& p, auto& q) { return ValuesEqual(context, p, q); });
  const bool a_ended = x == a.items().end(), b_ended = y == b.items().end();
  const bool second_wins =
      a_ended || b_ended ? (kLargest ? a_ended : b_ended) : Beats<kLargest>(*y, *x);
  return second_wins ? second : first;
}

bool IsTrue(const Value& item) {
  return item.is(Value::kString) ? !item.AsString().empty() : Scalar::From(item).ToBool();
}

ComplexNumber SumOf(const List& list) {
  ComplexNumber sum;
  for (const Value& item : list.items()) {
    const ComplexNumber term = Scalar::From(item).ToComplex();
    sum = {sum.real + term.real, sum.imag + term.imag};
  }
  return sum;
}

Value RangeList(Context& context, int64_t count) {
  MRT_CHECK(count >= 0, "a list cannot have ", count, " items");
  Items items;
  Grow(context, items, count);
  for (int64_t i = 0; i < count; ++i) items.emplace_back(i);
  return Value::NewList(std::move(items));
}

}  // namespace

MRT_OPERATOR("aten::len.{t,any}", [](const List& list) { return list.items().size(); });

MRT_OPERATOR("aten::{__getitem__,select}.t", [](const List& list, int64_t index) {
  return list.items()[WrapIndex(index, list.items().size(), "list")];
});

MRT_OPERATOR("aten::slice.t", [](const List& list, std::optional<int64_t> start,
                                 std::optional<int64_t> end, int64_t step) {
  return Value::NewList(Sliced(list.items(), start, end, step), list.type());
});

MRT_OPERATOR("aten::{list.t,copy.t,Size}", CopyOf);
MRT_OPERATOR("aten::mul.left_t", Repeated);
MRT_OPERATOR("aten::mul.right_", [](Context& context, int64_t times, const List& list) {
  return Repeated(context, list, times);
});

MRT_OPERATOR("aten::add.t", [](Context& context, const List& a, const List& b) {
  Items items;
  Grow(context, items, std::ssize(a.items()) + std::ssize(b.items()));
  Extend(context, items, a.items());
  Extend(context, items, b.items());
  return Value::NewList(std::move(items), a.type());
});

MRT_OPERATOR("prim::rangelist", RangeList);

MRT_OPERATOR("aten::_set_item.t", [](const Value& list, int64_t index, const Value& item) {
  Items& items = list.AsList().mutable_items();
  items[WrapIndex(index, items.size(), "list")] = item;
  return list;
});

MRT_OPERATOR("aten::append.t", [](Context& context, const Value& list, const Value& item) {
  Items& items = list.AsList().mutable_items();
  Grow(context, items, 1);
  items.push_back(item);
  return list;
});

MRT_OPERATOR("aten::insert.t", [](Context& context, List& list, int64_t index, const Value& item) {
  Items& items = list.mutable_items();
  const int64_t size = std::ssize(items);
  Grow(context, items, 1);
  items.insert(items.begin() + std::clamp<int64_t>(index < 0 ? index + size : index, 0, size),
               item);
});

MRT_OPERATOR("aten::extend.t", [](Context& context, List& list, const List& more) {
  Extend(context, list.mutable_items(), more.items());
});

MRT_OPERATOR("aten::add_.t", [](Context& context, const Value& list, const List& more) {
  Extend(context, list.AsList().mutable_items(), more.items());
  return list;
});

MRT_OPERATOR("aten::mul_.t", [](Context& context, const Value& list, int64_t times) {
  const Value repeated = Repeated(context, list.AsList(), std::max<int64_t>(times, 0));
  list.AsList().mutable_items().swap(repeated.AsList().mutable_items());
  return list;
});

MRT_OPERATOR("aten::pop.t", Pop);
MRT_OPERATOR("aten::Delete.t", [](List& list, int64_t index) { Pop(list, index); });
MRT_OPERATOR("aten::clear.t", [](List& list) { list.mutable_items().clear(); });
MRT_OPERATOR("aten::reverse.t", [](List& list) { std::ranges::reverse(list.mutable_items()); });

MRT_OPERATOR("aten::remove.{int,float,bool,str,Tensor}",
             [](Context& context, List& list, const Value& item) {
               Pop(list, IndexOfItem(context, list, item));
             });

MRT_OPERATOR("aten::index.list_{int,float,bool,str,Tensor}", IndexOfItem);

MRT_OPERATOR("aten::__contains__.{int,float,str}_list",
             [](Context& context, const List& list, const Value& item) {
               return FindItem(context, list, item) != list.items().end();
             });

MRT_OPERATOR("aten::count.{int,float,bool,str,Tensor}",
             [](Context& context, const List& list, const Value& wanted) {
               return std::ranges::count_if(list.items(), [&](const Value& item) {
                 return ValuesEqual(context, item, wanted);
               });
             });

MRT_OPERATOR("aten::sort.{int,float,bool,str,Tensor,any}",
             [](Context& context, List& list, bool reverse) {
               list.mutable_items() = Sorted(context, list.items(), reverse);
             });

MRT_OPERATOR("aten::sorted.{int,float,bool,str,Tensor,any}",
             [](Context& context, const List& list) {
               return Value::NewList(Sorted(context, list.items(), false), list.type());
             });

MRT_OPERATOR("prim::max.self_{int,float,bool}", BestItem<true>);
MRT_OPERATOR("prim::min.self_{int,float,bool}", BestItem<false>);
MRT_OPERATOR("prim::max.{int,float,bool}_list", BetterList<true>);
MRT_OPERATOR("prim::min.{int,float,bool}_list", BetterList<false>);

MRT_OPERATOR("aten::all.{int,float,bool}",
             [](const List& list) { return std::ranges::all_of(list.items(), IsTrue); });
MRT_OPERATOR("aten::any.{int,float,bool,str}",
             [](const List& list) { return std::ranges::any_of(list.items(), IsTrue); });

MRT_OPERATOR("aten::sum.complex", SumOf);
MRT_OPERATOR("aten::sum.float", [](const List& list) { return SumOf(list).real; });
// PyTorch adds these up in 32 bits.
MRT_OPERATOR("aten::sum.{int,bool}", [](const List& list) {
  int64_t sum = 0;
  for (const Value& item : list.items()) sum = WrappingAdd(sum, Scalar::From(item).ToInt());
  return int64_t{static_cast<int32_t>(sum)};
});

MRT_TRAITS("prim::{max,min}.{int,float,bool}_list l& r&");
MRT_FACTS("aten::len.t", [](const Inputs& inputs) { return Facts::OfInt(inputs[0].rank); });
MRT_FACTS("aten::{__getitem__,select}.t #item", [](const Inputs& inputs) {
  const bool is_known =
      IsNumber(inputs[1].value) && inputs[0].items.empty() && !inputs[0].sizes.empty();
  return is_known ? Facts::OfInt(inputs[0].size(inputs[1].value)) : Facts();
});

}  // namespace mrt::ops
