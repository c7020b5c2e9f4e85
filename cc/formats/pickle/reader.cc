#include "cc/formats/pickle/reader.h"

#include <algorithm>
#include <bit>

#include "cc/base/interrupt.h"
#include "cc/base/limits.h"
#include "cc/formats/pickle/opcodes.h"

namespace mrt::pickle {
namespace {

class Machine {
 public:
  Machine(std::string_view pickle, StorageSource storages, std::vector<ir::Recipe::Step>* steps,
          decltype(Reduce)* reduce)
      : input_(pickle, "the pickle"),
        memo_limit_(pickle.size()),
        storages_(storages),
        steps_(steps),
        reduce_(reduce) {}

  Value Run() {
    for (Opcode opcode; (opcode = input_.Read<Opcode>()) != Opcode::kStop; Checkpoint())
      Execute(opcode);
    return Pop().value;
  }

 private:
  // A container may be filled only until it is put inside another. That rules out cycles, and
  // makes its depth final by the time anything depends on it.
  struct Growth {
    int depth = 1;
    bool enclosed = false;
  };
  static constexpr uint32_t kComplete = UINT32_MAX;

  struct Item {
    Value value;
    int depth = 0;                // If it is complete.
    uint32_t growth = kComplete;  // Otherwise, an index into growths_.
  };

  void Execute(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
      case kProtocol:
        input_.Take(1);
        return;
      case kFrame:
        input_.Take(8);
        return;
      case kMark:
        return marks_.push_back(stack_.size());
      case kNone:
        return Push({});
      case kTrue:
      case kFalse:
        return Push(opcode == kTrue);
      case kUInt8:
        return Push(input_.Read<uint8_t>());
      case kUInt16:
        return Push(input_.Read<uint16_t>());
      case kInt32:
        return Push(input_.Read<int32_t>());
      case kLong:
        return Push(ReadLong());
      case kFloat:
        return Push(std::bit_cast<double>(__builtin_bswap64(input_.Read<uint64_t>())));
      case kString:
      case kBytes:
        return Push(std::string(input_.Take(input_.Read<uint32_t>())));
      case kShortString:
        return Push(std::string(input_.Take(input_.Read<uint8_t>())));
      case kEmptyTuple:
        return MakeTuple(0);
      case kTuple1:
      case kTuple2:
      case kTuple3:
        return MakeTuple(1 + static_cast<int>(opcode) - static_cast<int>(kTuple1));
      case kTuple:
        return MakeTuple(PopMark());
      case kEmptyList:
        return PushGrowing(Value::NewList());
      case kEmptyDict:
        return PushGrowing(Make<Dict>());
      case kAppend:
      case kAppends:
        return Append(opcode == kAppend ? 1 : PopMark());
      case kSetItem:
      case kSetItems:
        return SetItems(opcode == kSetItem ? 2 : PopMark());
      case kPut8:
        return Remember(input_.Read<uint8_t>());
      case kPut32:
        return Remember(input_.Read<uint32_t>());
      case kMemoize:
        return Remember(memo_.size());
      case kGet8:
        return Recall(input_.Read<uint8_t>());
      case kGet32:
        return Recall(input_.Read<uint32_t>());
      case kGlobal:
      case kStackGlobal:
        return Push(Global(opcode == kGlobal ? ReadName() : PopName()));
      case kPersistentId:
        return Push(LoadPersistent(Pop().value, storages_, spread_));
      case kReduce:
        return Call();
      case kNewObject:
        return NewObject();
      case kBuild:
        return Build();
      default:
        Fail(ErrorCode::kMalformedFile, "pickle opcode ", static_cast<int>(opcode),
             " is not one that PyTorch writes");
    }
  }

  int64_t ReadLong() {
    const std::string_view bytes = input_.Take(input_.Read<uint8_t>());
    MRT_REQUIRE(bytes.size() <= 8, kUnsupported, "an integer does not fit in 64 bits");
    int64_t value = !bytes.empty() && static_cast<int8_t>(bytes.back()) < 0 ? -1 : 0;
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(&value));
    return value;
  }

  std::string ReadName() {
    const std::string_view module = input_.Take(input_.rest().find('\n'));
    input_.Take(1);
    const std::string_view name = input_.Take(input_.rest().find('\n'));
    input_.Take(1);
    return Concat(module, ".", name);
  }

  std::string PopName() {
    const Value name = Pop().value;
    return Concat(Pop().value.AsString(), ".", name.AsString());
  }

  void Push(Value value) { stack_.push_back({std::move(value)}); }

  void PushGrowing(Value container) {
    stack_.push_back({std::move(container), 0, static_cast<uint32_t>(growths_.size())});
    growths_.emplace_back();
  }

  void Need(size_t count) const {
    MRT_CHECK_FILE(stack_.size() - (marks_.empty() ? 0 : marks_.back()) >= count,
                   "the pickle uses a value that it has not made");
  }

  Item Pop() {
    Need(1);
    Item item = std::move(stack_.back());
    stack_.pop_back();
    return item;
  }

  // The number of items above the mark.
  size_t PopMark() {
    MRT_CHECK_FILE(!marks_.empty(), "the pickle lacks a mark");
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return count;
  }

  // Pops values for a container, and raises `depth` to what that container then has.
  std::vector<Value> PopEnclosed(size_t count, int& depth) {
    Need(count);
    std::vector<Value> values;
    values.reserve(count);
    for (auto item = stack_.end() - count; item != stack_.end(); ++item) {
      if (item->growth != kComplete) {
        growths_[item->growth].enclosed = true;
        item->depth = growths_[item->growth].depth;
      }
      depth = std::max(depth, item->depth + 1);
      values.push_back(std::move(item->value));
    }
    CheckNesting(depth, "a pickled value");
    stack_.resize(stack_.size() - count);
    return values;
  }

  // Pops values for the container below them, which stays on the stack.
  std::vector<Value> PopForContainer(size_t count) {
    Need(count + 1);
    const uint32_t growth = stack_[stack_.size() - count - 1].growth;
    MRT_CHECK_FILE(growth != kComplete, "the pickle adds to a value that is complete");
    std::vector<Value> values = PopEnclosed(count, growths_[growth].depth);
    MRT_CHECK_FILE(!growths_[growth].enclosed, "the pickle holds a value that contains itself");
    return values;
  }

  void MakeTuple(size_t count) {
    int depth = 1;
    Value tuple = Value::NewTuple(PopEnclosed(count, depth));
    stack_.push_back({std::move(tuple), depth});
  }

  void Append(size_t count) {
    std::vector<Value> values = PopForContainer(count);
    std::vector<Value>& items = stack_.back().value.AsList().mutable_items();
    items.insert(items.end(), std::move_iterator(values.begin()), std::move_iterator(values.end()));
  }

  void SetItems(size_t count) {
    MRT_CHECK_FILE(count % 2 == 0, "the pickle has a key without a value");
    std::vector<Value> values = PopForContainer(count);
    Dict& dict = stack_.back().value.AsDict();
    for (size_t i = 0; i < count; i += 2) dict.Set(std::move(values[i]), std::move(values[i + 1]));
  }

  void Remember(size_t index) {
    Need(1);
    MRT_CHECK_FILE(index < memo_limit_, "the pickle's memo index ", index, " is out of range");
    if (index >= memo_.size()) memo_.resize(index + 1);
    memo_[index] = stack_.back();
  }

  void Recall(size_t index) {
    MRT_CHECK_FILE(index < memo_.size() && memo_[index],
                   "the pickle recalls a value that it never stored");
    stack_.push_back(*memo_[index]);
  }

  void Call() {
    int depth = 1;
    const std::vector<Value> call = PopEnclosed(2, depth);
    Value result = reduce_(call[0], call[1]);
    // Of all results, only a new OrderedDict is filled afterwards.
    if (result.is(Value::kDict) && result.identity()->is_unique())
      return PushGrowing(std::move(result));
    depth = result.is_container() ? std::max(depth - 2, 1) : 0;
    stack_.push_back({std::move(result), depth});
  }

  void NewObject() {
    Item arguments = Pop();
    const Value global = Pop().value;
    if (!arguments.value.AsTuple().empty()) return stack_.push_back(std::move(arguments));
    MRT_REQUIRE(steps_, kUnsupported, "the file holds a Python object of class ",
                GlobalName(global),
                "; only tensors, numbers, strings, lists, tuples and dicts can be read");
    PushGrowing(Make<Object>(Type::Named(GlobalName(global))));
  }

  void Build() {
    Value state = std::move(PopForContainer(1)[0]);
    const Item& target = stack_.back();
    if (target.value.is(Value::kDict)) return;  // The version notes of a state_dict.
    MRT_CHECK_FILE(target.value.is(Value::kObject), "the pickle gives a state to ", target.value);
    growths_[target.growth].enclosed = true;  // Once is enough.
    steps_->push_back({target.value, std::move(state)});
  }

  ByteReader input_;
  size_t memo_limit_;
  StorageSource storages_;
  SpreadStorages spread_;
  std::vector<ir::Recipe::Step>* steps_;
  decltype(Reduce)* reduce_;
  std::vector<Item> stack_;
  std::vector<size_t> marks_;
  std::vector<std::optional<Item>> memo_;
  std::vector<Growth> growths_;
};

}  // namespace

Value Read(std::string_view pickle, StorageSource storages, std::vector<ir::Recipe::Step>* steps,
           decltype(Reduce)* reduce) {
  return Machine(pickle, storages, steps, reduce).Run();
}

}  // namespace mrt::pickle
