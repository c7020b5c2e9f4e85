#pragma once

#include <memory>

#include "c_api/boundary.h"

namespace mrt::c_api {

struct Observer {
  // Runs `action` between the event `started` and one of the two that follow it in mrt_event.
  // `describe` gives the dict of details, and is called only if anyone listens.
  void Watch(mrt_event started, FunctionRef<Value()> describe, FunctionRef<void()> action) const;

  mrt_observer_callback callback = nullptr;
  std::shared_ptr<void> user_data;
};

}  // namespace mrt::c_api
