// Calling operators by name, and making and comparing tensors, for tests.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "cc/ops/call.h"
#include "cc/testing/errors.h"

namespace mrt {

// Has two threads, so that tests exercise the parallel paths.
Context& TestContext();

// Trailing defaults may be left out. Several results come back as a tuple.
Value CallOperator(std::string_view name, std::vector<Value> arguments);

// `elements` are in row-major order.
Tensor TensorOf(const Dims& sizes, const std::vector<double>& elements,
                DType dtype = DType::kFloat32);
std::vector<double> ElementsOf(const Tensor& tensor);

// Uniform in [-1, 1).
Tensor RandomTensor(const Dims& sizes, uint32_t seed);

// A random tensor with its dimensions in a random order, and gaps between its elements.
Tensor Scattered(const Dims& sizes, DType dtype, std::mt19937& random);

// Tensors must have equal shapes and dtypes; containers are compared item by item. Floats may
// differ by `tolerance` times the largest magnitude that is expected.
testing::AssertionResult Matches(const Value& actual, const Value& expected,
                                 double tolerance = 1e-5);

}  // namespace mrt
