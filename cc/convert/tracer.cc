#include "cc/convert/tracer.h"

#include <deque>
#include <set>

#include "cc/convert/lasting_state.h"
#include "cc/convert/recorder.h"
#include "cc/core/rebuild.h"
#include "cc/ops/copy/copy.h"
#include "cc/runtime/arguments.h"
#include "cc/runtime/model.h"
#include "cc/runtime/state.h"
#include "cc/vm/interpreter.h"
#include "cc/vm/lower.h"

namespace mrt {
namespace {

// Runs a model's code with every operator replaced by one that goes through the recorder.
class RecordingHost final : public vm::Host {
 public:
  RecordingHost(Model& model, State& state, Recorder& recorder)
      : model_(model), state_(state), recorder_(recorder) {}

  const vm::Code& Instrument(ir::Function function) {
    ir::ForEachBlock(function.body, [&](ir::Block& block) {
      for (ir::Node& node : block.nodes) {
        if (!node.op) continue;
        Relay& relay = relays_.emplace_back(Relay{{&Relay::kInvoker}, &recorder_, node.op});
        relay.stand_in = {node.op->signature, &relay};
        node.op = &relay.stand_in;
      }
    });
    const std::string name = function.name;
    return *(codes_[name] = vm::Lower(std::move(function)));
  }

 private:
  struct Relay : Implementation {
    static void Call(const Implementation& base, Context&, Arguments arguments, Value* results) {
      const auto& self = static_cast<const Relay&>(base);
      self.recorder->Call(*self.original, arguments, results);
    }
    static constexpr Invoker kInvoker = {Call};

    Recorder* recorder;
    const Operator* original;
    Operator stand_in;
  };

  const vm::Code& FindCode(const std::string& name) override {
    const auto found = codes_.find(name);
    return found != codes_.end() ? *found->second : Instrument(model_.FunctionCode(name).function);
  }

  Value Localize(const Value& constant) override { return state_.Localize(constant); }

  void ForEachState(FunctionRef<void(const Value&)> visit) const override {
    state_.ForEachCopy(visit);
  }

  std::vector<std::string> Describe(ir::Location location) override {
    return model_.Describe(location);
  }

  Model& model_;
  State& state_;
  Recorder& recorder_;
  std::deque<Relay> relays_;
  std::map<std::string, std::unique_ptr<const vm::Code>> codes_;
};

// Visits what is no container. Items are named by their keys or fields, or else numbered.
class Leaves {
 public:
  using Visitor = FunctionRef<Value(const std::string& name, const Value& leaf)>;
  Leaves(Visitor visit, bool keys_stand_alone)
      : visit_(visit), keys_stand_alone_(keys_stand_alone) {}

  // Returns the value with each leaf replaced.
  Value Map(const Value& value, const std::string& name) {
    constexpr int kMostValues = 100'000;
    MRT_REQUIRE(++count_ <= kMostValues, kLimitExceeded, "there are too many inputs or outputs");
    if (!value.is_container()) return visit_(name, value);
    const NestingGuard guard(depth_, "an input or an output");
    size_t index = 0;
    return Rebuild(value, [&](const Value& item) {
      const bool is_key = value.is(Value::kDict) && index % 2 == 0;
      const size_t at = index++;
      return is_key ? item : Map(item, NameOfItem(value, at, name));
    });
  }

 private:
  std::string NameOfItem(const Value& container, size_t index, const std::string& name) const {
    const TypeRef& type = container.AsContainer().type();
    std::string key;
    if (container.is(Value::kDict)) {
      const Value& stored = container.AsDict().key(index / 2);
      key = stored.is(Value::kString) ? stored.AsString() : Concat(stored);
    } else if (type && index < type->fields.size()) {
      key = type->fields[index];
    } else {
      return Concat(name, depth_ > 1 ? "." : "", index);
    }
    return keys_stand_alone_ && depth_ == 1 ? key : Concat(name, ".", key);
  }

  Visitor visit_;
  bool keys_stand_alone_;
  int depth_ = 0;
  int count_ = 0;
};

// torch.jit.trace names `*args` after their uses, so that several may be called "input".
std::vector<std::string> DistinctParameterNames(const ir::Function& function) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const auto& parameter : function.parameters) {
    names.push_back(parameter.name);
    if (!taken.insert(parameter.name).second) names.back() += Concat("_", names.size() - 2);
  }
  return names;
}

}  // namespace

TracedModel::TracedModel(const Bytes& file, LoadOptions options, std::span<const Value> arguments) {
  // The other passes would bring in operators of mrt's own.
  options.passes.Set("all", false);
  options.passes.Set("freeze", true);
  model_ = std::make_shared<Model>(file, options);
  Context context(1, options.limits.session_memory);
  Recorder recorder(function, model_->operators(), context);
  const ir::Function& forward = model_->MethodCode("forward").function;
  State state;
  RecordingHost host(*model_, state, recorder);
  vm::Interpreter interpreter(host, context, options.limits.call_depth);
  const vm::Code& code = host.Instrument(forward);
  const std::vector<std::string> names = DistinctParameterNames(forward);
  const auto call = [&](bool follow_inputs) {
    const auto add_input = [&](const std::string& name, const Value& leaf) -> Value {
      if (!leaf.is(Value::kTensor)) return leaf;
      // A copy, so that no input shares memory with another, or with the caller.
      Tensor input = ops::Clone(context, leaf.AsTensor(), MemoryFormat::kRowMajor);
      if (!follow_inputs) return input;
      function.parameters.push_back({name, Type::Of(Type::kTensor)});
      function.body.parameters.push_back(recorder.Follow(input));
      return input;
    };
    std::vector<Value> bound = {state.Localize(model_->root())};
    BindArguments(forward, arguments, bound);
    for (size_t i = 1; i < bound.size(); ++i)
      bound[i] = Leaves(add_input, false).Map(bound[i], names[i]);
    return interpreter.Run(code, bound);
  };

  const Value result = call(true);
  ir::Node outputs = {.kind = ir::Node::kNewTuple};
  std::vector<std::string> output_names;
  const auto add_output = [&](const std::string& name, const Value& leaf) {
    MRT_REQUIRE(leaf.is(Value::kTensor) || leaf.is_none(), kUnsupported,
                "a MegEngine graph returns only tensors, but ", name, " is ", leaf);
    if (leaf.is_none()) return leaf;
    output_names.push_back(name);
    outputs.inputs.push_back(recorder.StandIn(leaf.AsTensor()));
    return leaf;
  };
  Leaves(add_output, true).Map(result, "output");
  MRT_REQUIRE(!output_names.empty(), kUnsupported, "the model returns no tensor");

  const size_t call_count = function.body.nodes.size();
  RequireNoLastingState(context, state, recorder, result, [&] { return call(false); });
  function.body.nodes.resize(call_count);  // Operators that may be random were recorded again.
  outputs.type = Type::NamedTuple("outputs", output_names,
                                  std::vector(output_names.size(), Type::Of(Type::kTensor)));
  function.body.results = outputs.outputs = {function.NewVar()};
  function.body.nodes.push_back(std::move(outputs));
  value_readers = std::move(recorder.value_readers);
}

}  // namespace mrt
