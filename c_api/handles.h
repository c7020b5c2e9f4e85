// The handles that more than one file of the C interface opens.
#pragma once

#include "c_api/observer.h"
#include "cc/runtime/model.h"

struct mrt_options : mrt::c_api::Tagged<'o'> {
  static constexpr const char* kName = "mrt_options";
  mrt::LoadOptions load;
  bool copy = false;
  mrt::c_api::Observer observer;
};

struct mrt_model : mrt::c_api::Tagged<'m'> {
  static constexpr const char* kName = "mrt_model";
  std::shared_ptr<mrt::Model> model;
  std::string name;  // For the observer.
  mrt::c_api::Observer observer;
};
