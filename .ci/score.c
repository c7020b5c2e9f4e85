/* Runs a classifier through libmrt.so alone: score MODEL <picture >scores
 * Both streams hold raw floats; the picture is [1, 3, 224, 224]. */
#include <stdio.h>
#include <stdlib.h>

#include "mrt.h"

static void check(mrt_status status) {
  if (status == MRT_OK) return;
  fprintf(stderr, "%s\n", mrt_last_error());
  exit(1);
}

int main(int argc, char** argv) {
  static float pixels[3 * 224 * 224];
  const int64_t shape[] = {1, 3, 224, 224};
  if (argc != 2 || fread(pixels, sizeof pixels, 1, stdin) != 1) return 2;

  mrt_source* file;
  mrt_model* model;
  mrt_session* session;
  mrt_value* input;
  mrt_value* output;
  const void* scores;
  size_t size;
  check(mrt_source_open_path(argv[1], &file));
  check(mrt_model_load(file, NULL, &model));
  check(mrt_session_new(model, 0, &session));
  check(mrt_tensor_new(MRT_FLOAT32, shape, 4, pixels, sizeof pixels, &input));
  check(mrt_session_call(session, "forward", &input, 1, &output));
  check(mrt_tensor_data(output, &scores, &size));
  return fwrite(scores, size, 1, stdout) == 1 ? 0 : 2;
}
