// A whole use of a model through mrt.h, for the tests that put it under strain.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "mrt.h"

namespace mrt::testing {

template <auto kRelease>
struct Releaser {
  void operator()(auto* handle) const { kRelease(handle); }
};
using Model = std::unique_ptr<mrt_model, Releaser<mrt_model_release>>;
using Session = std::unique_ptr<mrt_session, Releaser<mrt_session_release>>;
using Value = std::unique_ptr<mrt_value, Releaser<mrt_value_release>>;

inline Model Load(const std::string& path) {
  mrt_source* source = nullptr;
  mrt_model* model = nullptr;
  EXPECT_EQ(mrt_source_open_path(path.c_str(), &source), MRT_OK) << mrt_last_error();
  EXPECT_EQ(mrt_model_load(source, nullptr, &model), MRT_OK) << mrt_last_error();
  mrt_source_release(source);
  return Model(model);
}

inline Session Start(const Model& model, int threads) {
  mrt_session* session = nullptr;
  EXPECT_EQ(mrt_session_new(model.get(), threads, &session), MRT_OK) << mrt_last_error();
  return Session(session);
}

// Three channels, in a shape that follows from the number.
inline Value Picture(int number, int scale = 1) {
  const int64_t sizes[] = {1 + number % 2, 3, scale * (4 + int64_t{number} % 13),
                           scale * (4 + int64_t{number} % 17)};
  std::vector<float> pixels(sizes[0] * sizes[1] * sizes[2] * sizes[3]);
  for (size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = static_cast<float>((i * 7 + number) % 19) / 9 - 1;
  mrt_value* tensor = nullptr;
  EXPECT_EQ(
      mrt_tensor_new(MRT_FLOAT32, sizes, 4, pixels.data(), pixels.size() * sizeof(float), &tensor),
      MRT_OK);
  return Value(tensor);
}

inline Value Call(const Session& session, const char* method, const Value& argument) {
  mrt_value* handle = argument.get();
  mrt_value* result = nullptr;
  EXPECT_EQ(mrt_session_call(session.get(), method, &handle, 1, &result), MRT_OK)
      << mrt_last_error();
  return Value(result);
}

inline std::vector<float> Floats(const Value& tensor) {
  const void* data = nullptr;
  size_t size = 0;
  EXPECT_EQ(mrt_tensor_data(tensor.get(), &data, &size), MRT_OK) << mrt_last_error();
  return {static_cast<const float*>(data), static_cast<const float*>(data) + size / sizeof(float)};
}

}  // namespace mrt::testing
