#include "tools/mrt/load.h"

#include <algorithm>

#include "tools/mrt/files.h"

namespace mrt::cli {

Options MakeOptions(const LoadFlags& flags) {
  mrt_options* handle;
  Check(mrt_options_new(&handle));
  Options options(handle);
  for (const std::string& pass : flags.disabled_passes)
    Check(mrt_options_set_pass(handle, pass.c_str(), false));
  for (const std::string& name : flags.kept_attributes)
    Check(mrt_options_keep_attribute(handle, name.c_str()));
  Check(mrt_options_set_eval(handle, flags.eval));
  // At least a second: a tighter limit is meant for the calls.
  if (flags.timeout > 0) Check(mrt_options_set_timeout(handle, std::max(flags.timeout, 1.0)));
  for (const auto& [name, value] : flags.limits) {
    const auto number = std::ranges::find(kLimitNames, name) - std::begin(kLimitNames);
    Check(mrt_options_set_limit(handle, static_cast<mrt_limit>(number), value));
  }
  Check(mrt_options_set_half_precision(handle, flags.half_precision));
  Check(mrt_options_set_prefer_source(handle, flags.source));
  Check(mrt_options_set_verify_checksums(handle, flags.verify_checksums));
  Check(mrt_options_set_operator_check(handle, flags.operator_check == "forward" ? MRT_CHECK_FORWARD
                                               : flags.operator_check == "everything"
                                                   ? MRT_CHECK_EVERYTHING
                                                   : MRT_CHECK_WHEN_REACHED));
  return options;
}

Value Inspect(const LoadFlags& flags) {
  mrt_value* description;
  Check(mrt_inspect(OpenSource(flags.model).get(), MakeOptions(flags).get(), &description),
        flags.model);
  return Value(description);
}

Model LoadModel(const LoadFlags& flags, const Options& options) {
  mrt_model* model;
  Check(mrt_model_load(OpenSource(flags.model).get(), options.get(), &model), flags.model);
  return Model(model);
}

Model LoadModel(const LoadFlags& flags) { return LoadModel(flags, MakeOptions(flags)); }

Session NewSession(const Model& model, const CallFlags& flags) {
  mrt_session* handle;
  Check(mrt_session_new(model.get(), flags.threads, &handle));
  Session session(handle);
  Check(mrt_session_set_timeout(handle, flags.load.timeout));
  Check(mrt_session_set_seed(handle, flags.seed));
  Check(mrt_session_set_half_precision(handle, flags.load.half_precision));
  return session;
}

}  // namespace mrt::cli
