// The handles that more than one file of the C interface opens.
#pragma once

#include "c_api/observer.h"
#include "cc/runtime/model.h"

struct mrt_options : mrt::c_api::Tagged<'o'> {
  static constexpr const char* kName = "mrt_options";
  mrt::LoadOptions load;
  bool copy = false;
  std::chrono::nanoseconds timeout{0};
  mrt::Interrupt cancel{"the load"};
  mrt::c_api::Observer observer;
};

struct mrt_model : mrt::c_api::Tagged<'m'> {
  static constexpr const char* kName = "mrt_model";
  std::shared_ptr<mrt::Model> model;
  std::string name;  // For the observer.
  mrt::c_api::Observer observer;
};

namespace mrt::c_api {

// Runs a load, an inspection or a conversion, which the options can end. They may be NULL.
void WithOptions(const mrt_options* options, FunctionRef<void(const mrt_options&)> work);

}  // namespace mrt::c_api
