// A loaded model and its sessions, which the copies of a module share.
#pragma once

#include <map>
#include <mutex>

#include "mrt/libtorch/handles.h"

namespace mrt_libtorch {

using Source = std::shared_ptr<mrt_source>;

// For the sessions that start from now on. 0 means one for each fast core.
inline std::atomic<int>& Threads() {
  static std::atomic<int> threads{0};
  return threads;
}

// Calls run side by side, unless the model has state or was given an attribute.
class Runner {
 public:
  explicit Runner(Source source) : source_(std::move(source)), model_(Load(false)) {}

  std::shared_ptr<mrt_model> model() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return model_;
  }

  Value Call(const std::string& method, const std::vector<Value>& arguments) {
    return NewValue(mrt_session_call, Borrow().get(), method.c_str(), Pointers(arguments).data(),
                    arguments.size());
  }

  // Null if there is none.
  Value Attribute(const std::string& name) {
    mrt_value* value = nullptr;
    const mrt_status status = mrt_session_get_attribute(Borrow().get(), name.c_str(), &value);
    if (status == MRT_ERROR_NOT_FOUND) return nullptr;
    Check(status);
    return {value, mrt_value_release};
  }

  void Assign(const std::string& name, const Value& value) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!only_) only_ = NewSession();
    Check(mrt_session_set_attribute(only_.get(), name.c_str(), value.get()));
    assigned_[name] = value;
  }

  bool IsTraining() {
    const Value training = Attribute("training");
    return training && Get(mrt_value_get_bool, training);
  }

  // The mode is compiled into the code, so a model that was saved in training is loaded again.
  void Eval() {
    const Value warnings = NewValue(mrt_model_warnings, model().get());
    if (!IsTraining() && Get(mrt_value_count, warnings) == 0) return;
    std::unique_lock<std::mutex> lock(mutex_);
    if (is_eval_) return;
    model_ = Load(true);
    is_eval_ = true;
    only_ = nullptr;
    idle_ = std::make_shared<std::vector<Session>>();
    const auto assigned = assigned_;
    lock.unlock();
    for (const auto& attribute : assigned) Assign(attribute.first, attribute.second);
  }

 private:
  using Session = std::shared_ptr<mrt_session>;

  // Apps read results in the order of memory, so that order must be PyTorch's.
  std::shared_ptr<mrt_model> Load(bool eval) const {
    const auto options = Own(mrt_options_release, mrt_options_new);
    Check(mrt_options_set_pass(options.get(), "result_layout", false));
    Check(mrt_options_set_eval(options.get(), eval));
    return Own(mrt_model_release, mrt_model_load, source_.get(), options.get());
  }

  Session NewSession() const {
    Session session = Own(mrt_session_release, mrt_session_new, model_.get(), Threads().load());
    Check(mrt_session_set_keep_strides(session.get(), true));
    Check(mrt_session_set_seed(session.get(), Seed()++));
    return session;
  }

  // The session is the caller's until the last copy of the result goes.
  Session Borrow() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!only_ && Get(mrt_model_has_state, model_)) only_ = NewSession();
    if (only_) return only_;
    if (idle_->empty()) idle_->push_back(NewSession());
    const Session session = std::move(idle_->back());
    idle_->pop_back();
    return {session.get(), [this, session, idle = idle_](mrt_session*) {
              const std::lock_guard<std::mutex> returning(mutex_);
              idle->push_back(session);
            }};
  }

  const Source source_;
  std::mutex mutex_;
  std::shared_ptr<mrt_model> model_;
  bool is_eval_ = false;
  Session only_;
  std::shared_ptr<std::vector<Session>> idle_ = std::make_shared<std::vector<Session>>();
  std::map<std::string, Value> assigned_;
};

}  // namespace mrt_libtorch
