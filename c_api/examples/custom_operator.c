/* Gives a model an operator that its author registered with PyTorch: custom_operator custom.ptl */
#include <stdio.h>
#include <stdlib.h>

#include "mrt.h"

#define TRY(call)                        \
  do {                                   \
    const mrt_status status = (call);    \
    if (status != MRT_OK) return status; \
  } while (0)

static mrt_status scale(void* user_data, mrt_value* const* arguments, size_t argument_count,
                        mrt_value** results, size_t result_count) {
  (void)user_data, (void)argument_count, (void)result_count;
  mrt_dtype dtype;
  double factor;
  TRY(mrt_tensor_dtype(arguments[0], &dtype));
  TRY(mrt_value_get_float(arguments[1], &factor));
  if (dtype != MRT_FLOAT32) return mrt_fail(MRT_ERROR_INVALID_ARGUMENT, "x must be float32");

  void* data;
  size_t size;
  TRY(mrt_tensor_convert(arguments[0], MRT_FLOAT32, &results[0])); /* A copy. */
  TRY(mrt_tensor_mutable_data(results[0], &data, &size));
  float* elements = data;
  for (size_t i = 0; i < size / sizeof *elements; ++i) elements[i] *= (float)factor;
  return MRT_OK;
}

static void check(mrt_status status) {
  if (status == MRT_OK) return;
  fprintf(stderr, "%s\n", mrt_last_error());
  exit(1);
}

int main(int argc, char** argv) {
  mrt_options* options;
  check(mrt_options_new(&options));
  check(mrt_options_add_operator(options, "example::scale(Tensor x, float factor=2.) -> Tensor",
                                 scale, NULL, NULL));
  /* The model's `forward` needs more operators, but the method that we call does not. */
  check(mrt_options_set_operator_check(options, MRT_CHECK_WHEN_REACHED));

  mrt_source* file;
  mrt_model* model;
  mrt_session* session;
  check(mrt_source_open_path(argc > 1 ? argv[1] : "custom.ptl", &file));
  check(mrt_model_load(file, options, &model));
  check(mrt_session_new(model, 1, &session));

  const float numbers[] = {1, 2};
  const int64_t shape[] = {2};
  mrt_value* input;
  mrt_value* output;
  const void* scaled;
  check(mrt_tensor_new(MRT_FLOAT32, shape, 1, numbers, sizeof numbers, &input));
  check(mrt_session_call(session, "scale", &input, 1, &output));
  check(mrt_tensor_data(output, &scaled, NULL));
  printf("%g %g\n", ((const float*)scaled)[0], ((const float*)scaled)[1]);

  mrt_value_release(output);
  mrt_value_release(input);
  mrt_session_release(session);
  mrt_model_release(model);
  mrt_source_release(file);
  mrt_options_release(options);
  return 0;
}
