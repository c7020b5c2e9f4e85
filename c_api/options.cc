#include "c_api/handles.h"
#include "cc/base/platform.h"
#include "cc/ir/instance.h"
#include "cc/runtime/custom_signature.h"
#include "cc/runtime/results.h"

namespace mrt::c_api {
namespace {

// By mrt_limit.
constexpr int64_t Limits::* kLimits[] = {&Limits::model_memory,     &Limits::session_memory,
                                         &Limits::call_depth,       &Limits::graph_size,
                                         &Limits::inflated_bytes,   &Limits::load_steps,
                                         &Limits::load_milliseconds};

// Handles that are released whatever the callback does.
class Handles {
 public:
  explicit Handles(size_t count) : items_(count) {}
  Handles(const Handles&) = delete;
  ~Handles() {
    for (mrt_value* item : items_) mrt_value_release(item);
  }

  mrt_value** data() { return items_.data(); }

 private:
  std::vector<mrt_value*> items_;
};

struct UserOperator : Implementation {
  static void Call(const Implementation& base, Context& context, Arguments arguments,
                   Value* results) {
    const auto& self = static_cast<const UserOperator&>(base);
    const Signature& signature = self.signature;
    Handles inputs(arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i) {
      const bool written = signature.parameters[i].access == Parameter::kWritten;
      inputs.data()[i] =
          new mrt_value{{}, written ? arguments[i] : RowMajor(context, arguments[i])};
    }
    const size_t count = signature.results.size();
    Handles outputs(count);
    CallUser("the custom operator", [&] {
      return self.callback(self.user_data.get(), inputs.data(), arguments.size(), outputs.data(),
                           count);
    });
    for (size_t i = 0; i < count; ++i) {
      const Value& result = Open(outputs.data()[i]).value;
      MRT_CHECK(ir::IsInstance(result, *signature.results[i]), "the custom operator gave ", result,
                " for a result of type ", signature.results[i]);
      // The passes take results to be new, whatever the callback has kept or passed through.
      results[i] = Detach(context, result, true);
    }
  }

  static constexpr Invoker kInvoker = {Call};

  Signature signature;
  mrt_operator_callback callback;
  std::shared_ptr<void> user_data;
};

struct UserLog final : Log {
  void Write(LogLevel level, const std::string& line) const override {
    static_assert(static_cast<int>(LogLevel::kWarning) == MRT_LOG_WARNING);
    callback(user_data.get(), static_cast<mrt_log_level>(level), line.c_str());
  }

  mrt_log_callback callback = nullptr;
  std::shared_ptr<void> user_data;
};

}  // namespace

void WithOptions(const mrt_options* options, FunctionRef<void(const mrt_options&)> work) {
  const mrt_options defaults;
  const mrt_options& chosen = options ? Open(options) : defaults;
  Interrupt interrupt("the load");
  interrupt.Begin(chosen.timeout, &chosen.cancel);
  const InterruptScope scope(interrupt);
  work(chosen);
}

extern "C" {

mrt_status mrt_options_new(mrt_options** options) {
  return Create(options, [] { return new mrt_options; });
}

void mrt_options_release(mrt_options* options) { Release(options); }

mrt_status mrt_options_set_limit(mrt_options* options, mrt_limit limit, int64_t value) {
  return Guard([&] {
    MRT_CHECK(limit >= 0 && limit < std::ssize(kLimits), "there is no limit ", int{limit});
    MRT_CHECK(value >= 0, "a limit cannot be negative");
    Open(options).load.limits.*kLimits[limit] = value;
  });
}

mrt_status mrt_options_set_operator_check(mrt_options* options, mrt_operator_check check) {
  static_assert(static_cast<int>(OperatorCheck::kWhenReached) == MRT_CHECK_WHEN_REACHED);
  return Guard([&] {
    MRT_CHECK(check >= MRT_CHECK_FORWARD && check <= MRT_CHECK_WHEN_REACHED,
              "there is no operator check ", int{check});
    Open(options).load.operator_check = static_cast<OperatorCheck>(check);
  });
}

mrt_status mrt_options_set_copy(mrt_options* options, bool copy) {
  return Guard([&] { Open(options).copy = copy; });
}

mrt_status mrt_options_set_prefer_source(mrt_options* options, bool prefer) {
  return Guard([&] { Open(options).load.prefer_source = prefer; });
}

mrt_status mrt_options_set_half_precision(mrt_options* options, bool allow) {
  return Guard([&] {
    const Arm64Features features = DetectArm64Features();
    Open(options).load.passes.Set("halve", allow && features.half_floats && features.dot_product);
  });
}

mrt_status mrt_options_set_verify_checksums(mrt_options* options, bool verify) {
  return Guard([&] { Open(options).load.verify_checksums = verify; });
}

mrt_status mrt_options_set_eval(mrt_options* options, bool eval) {
  return Guard([&] { Open(options).load.eval = eval; });
}

mrt_status mrt_options_keep_attribute(mrt_options* options, const char* name) {
  return Guard([&] { Open(options).load.kept_attributes.emplace_back(Need(name)); });
}

mrt_status mrt_options_set_timeout(mrt_options* options, double seconds) {
  return Guard([&] { Open(options).timeout = TimeoutOf(seconds); });
}

mrt_status mrt_options_cancel(mrt_options* options) {
  return Guard([&] { Open(options).cancel.Cancel(); });
}

mrt_status mrt_options_set_log(mrt_options* options, mrt_log_callback log,
                               mrt_release_callback release, void* user_data) {
  return Guard([&] {
    const std::shared_ptr<void> loan = Borrow(release, user_data);
    const auto relay = std::make_shared<UserLog>();
    relay->callback = log;
    relay->user_data = loan;
    Open(options).load.log = log ? relay : nullptr;
  });
}

mrt_status mrt_options_set_pass(mrt_options* options, const char* name, bool enabled) {
  return Guard([&] { Open(options).load.passes.Set(Need(name), enabled); });
}

mrt_status mrt_options_add_operator(mrt_options* options, const char* signature,
                                    mrt_operator_callback callback, mrt_release_callback release,
                                    void* user_data) {
  return Guard([&] {
    const std::shared_ptr<void> loan = Borrow(release, user_data);
    const auto op = std::make_shared<UserOperator>(UserOperator{
        {&UserOperator::kInvoker}, ParseCustomSignature(Need(signature)), Need(callback), loan});
    Open(options).load.custom_operators.push_back({op->signature, op});
  });
}

mrt_status mrt_options_set_weight_callback(mrt_options* options, mrt_weight_callback callback,
                                           mrt_release_callback release, void* user_data) {
  return Guard([&] {
    const std::shared_ptr<void> loan = Borrow(release, user_data);
    const auto relay = [callback, loan](const std::string& name, const Tensor& weight) {
      const mrt_value lent{{}, weight};
      Handles replacement(1);
      CallUser("the weight callback",
               [&] { return callback(loan.get(), name.c_str(), &lent, replacement.data()); });
      return *replacement.data() ? Open(*replacement.data()).value.AsTensor() : Tensor();
    };
    Open(options).load.weight_callback = callback ? WeightCallback(relay) : nullptr;
  });
}

mrt_status mrt_options_set_observer(mrt_options* options, mrt_observer_callback observer,
                                    mrt_release_callback release, void* user_data) {
  return Guard([&] {
    const std::shared_ptr<void> loan = Borrow(release, user_data);
    Open(options).observer = {observer, loan};
  });
}

}  // extern "C"
}  // namespace mrt::c_api
