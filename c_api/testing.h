// Handles that release themselves, for the tests that use a model through mrt.h.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "mrt.h"

#define EXPECT_OK(call) EXPECT_EQ(call, MRT_OK) << mrt_last_error()

namespace mrt::testing {

using Model = std::shared_ptr<mrt_model>;
using Session = std::shared_ptr<mrt_session>;
using Source = std::shared_ptr<mrt_source>;
using Value = std::shared_ptr<mrt_value>;

// Calls a function that makes a handle, and owns the handle.
template <typename Handle, typename... Parameters, typename... Arguments>
std::shared_ptr<Handle> Own(void (*release)(Handle*), mrt_status (*make)(Parameters...),
                            Arguments... arguments) {
  Handle* handle = nullptr;
  EXPECT_OK(make(arguments..., &handle));
  return {handle, release};
}

Value New(auto make, auto... arguments) { return Own(mrt_value_release, make, arguments...); }

Source NewSource(auto make, auto... arguments) {
  return Own(mrt_source_release, make, arguments...);
}

inline Model Load(const Source& source, const mrt_options* options = nullptr) {
  return Own(mrt_model_release, mrt_model_load, source.get(), options);
}

inline Model Load(const std::string& path) {
  return Load(NewSource(mrt_source_open_path, path.c_str()));
}

inline Session Start(const Model& model, int threads) {
  return Own(mrt_session_release, mrt_session_new, model.get(), threads);
}

inline Value Call(const Session& session, const char* method, const Value& argument) {
  mrt_value* handle = argument.get();
  return New(mrt_session_call, session.get(), method, &handle, 1);
}

inline Value Vector(const std::vector<float>& elements) {
  const int64_t size = std::ssize(elements);
  return New(mrt_tensor_new, MRT_FLOAT32, &size, 1, elements.data(),
             elements.size() * sizeof(float));
}

// Three channels, in a shape that follows from the number.
inline Value Picture(int number, int scale = 1) {
  const int64_t sizes[] = {1 + number % 2, 3, scale * (4 + int64_t{number} % 13),
                           scale * (4 + int64_t{number} % 17)};
  std::vector<float> pixels(sizes[0] * sizes[1] * sizes[2] * sizes[3]);
  for (size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = static_cast<float>((i * 7 + number) % 19) / 9 - 1;
  return New(mrt_tensor_new, MRT_FLOAT32, sizes, 4, pixels.data(), pixels.size() * sizeof(float));
}

inline std::vector<float> Floats(const Value& tensor) {
  const void* data = nullptr;
  size_t size = 0;
  EXPECT_OK(mrt_tensor_data(tensor.get(), &data, &size));
  return {static_cast<const float*>(data), static_cast<const float*>(data) + size / sizeof(float)};
}

}  // namespace mrt::testing
