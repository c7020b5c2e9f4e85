// The part of Session that reads and assigns attributes.
#include <algorithm>

#include "cc/ir/instance.h"
#include "cc/runtime/arguments.h"
#include "cc/runtime/attributes.h"
#include "cc/runtime/results.h"
#include "cc/runtime/session.h"

namespace mrt {
namespace {

// Bytecode declares no types for attributes. Any of them may be an optional.
TypeRef TypeLike(const Value& value) {
  constexpr Type::Kind kKinds[] = {Type::kAny,     Type::kBool,   Type::kInt,    Type::kFloat,
                                   Type::kComplex, Type::kString, Type::kDevice, Type::kTensor};
  const TypeRef any = Type::Of(Type::kAny);
  TypeRef type = value.is_container() ? value.AsContainer().type() : Type::Of(kKinds[value.kind()]);
  if (!type && value.is(Value::kList)) type = Type::Of(Type::kList, {any});
  if (!type && value.is(Value::kDict)) type = Type::Of(Type::kDict, {any, any});
  if (!type) type = Type::Of(Type::kTuple, std::vector(value.AsTuple().size(), any));
  return value.is_none() ? any : Type::Of(Type::kOptional, {type});
}

constexpr const char* kKeepAdvice =
    "Convert the original file again, with that among the attributes to keep (--keep-attribute)";

}  // namespace

Model::Slot Session::FindOwnAttribute(std::string_view name) {
  try {
    return FindAttribute(Localize(model_->root()), name).back();
  } catch (Error& error) {
    if (error.code() == ErrorCode::kNotFound && model_->is_compiled())
      error.AddContext(Concat("A .mrt file holds only small settings and state. ", kKeepAdvice));
    throw;
  }
}

Value Session::GetAttribute(std::string_view name) {
  const ActiveCall call(context_, timeout);
  const auto [object, slot] = FindOwnAttribute(name);
  return Detach(context_, Value(object->slot(slot)), false);
}

// The code has folded whatever it never assigns. So the first assignment from outside moves the
// session to code that has not, and its state with it.
void Session::MakeAssignable(std::string_view name) {
  // Whatever lies below an attribute that is assigned may change too.
  for (size_t end = 0; end < name.size();) {
    end = std::min(name.find('.', end + 1), name.size());
    if (model_->IsAssignable(*methods_, FindAttribute(model_->root(), name.substr(0, end)).back()))
      return;
  }
  MRT_REQUIRE(!model_->is_compiled(), kUnsupported, "the attribute ", name,
              " is compiled into the code of this .mrt file. ", kKeepAdvice);
  std::set<Model::Slot> assigned = assigned_;
  assigned.insert(FindAttribute(model_->root(), name).back());
  Methods& methods = model_->MethodsAssigning(assigned);
  state_ = state_.Thawed([model = model_.get(), &methods](const Value& value) {
    return !model->IsStable(methods, value);
  });
  interpreter_.DropFrames();
  methods_ = &methods;
  assigned_ = std::move(assigned);
}

void Session::SetAttribute(std::string_view name, const Value& value) {
  const ActiveCall call(context_, timeout);
  const Model::Slot found = FindOwnAttribute(name);
  const Value& old = found.first->slot(found.second);
  TypeRef type = model_->SlotType(found);
  if (!type) type = TypeLike(old);
  // Coercion would take a number for a member of an enum, and so make one of the object's class.
  const std::optional<Value> converted = old.is(Value::kObject) ? value : Coerce(value, type);
  MRT_CHECK(converted && ir::IsInstance(*converted, *type), "the attribute ", name,
            " must be of type ", type, ", but is given ", value);
  Value copy = Detach(context_, *converted, true);
  MakeAssignable(name);
  const auto [object, slot] = FindOwnAttribute(name);
  object->SetSlot(slot, std::move(copy));
}

}  // namespace mrt
