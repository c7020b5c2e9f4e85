/* Runs a classifier on one picture and prints the best class: classify digits.ptl */
#include <stdio.h>
#include <stdlib.h>

#include "mrt.h"

static void check(mrt_status status) {
  if (status == MRT_OK) return;
  fprintf(stderr, "error %d: %s\n", (int)status, mrt_last_error());
  exit(1);
}

int main(int argc, char** argv) {
  static const char* const drawing[8] = {
      "  ####  ", "     #  ", "    ##  ", "  ##### ",
      "   ##   ", "   #    ", "  ##    ", "  #     ",
  };
  const int64_t shape[] = {1, 1, 8, 8};
  float pixels[64];
  for (int i = 0; i < 64; ++i) pixels[i] = drawing[i / 8][i % 8] == '#' ? 0.0F : 1.0F;

  mrt_source* file;
  mrt_model* model;
  mrt_session* session;
  check(mrt_source_open_path(argc > 1 ? argv[1] : "digits.ptl", &file));
  check(mrt_model_load(file, NULL, &model));
  check(mrt_session_new(model, 0, &session));

  /* The tensor uses `pixels` in place. */
  mrt_value* input;
  mrt_value* output;
  check(mrt_tensor_borrow(MRT_FLOAT32, shape, NULL, 4, pixels, sizeof pixels, NULL, NULL, &input));
  check(mrt_session_call(session, "forward", &input, 1, &output));

  const void* data;
  size_t size;
  check(mrt_tensor_data(output, &data, &size));
  const float* scores = data;
  size_t best = 0;
  for (size_t i = 1; i < size / sizeof *scores; ++i) best = scores[i] > scores[best] ? i : best;
  printf("class %zu\n", best);

  mrt_value_release(output);
  mrt_value_release(input);
  mrt_session_release(session);
  mrt_model_release(model);
  mrt_source_release(file);
  return 0;
}
