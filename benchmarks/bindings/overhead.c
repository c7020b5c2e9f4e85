/* Prints the nanoseconds of each kind of call through C. The other programs do the same.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "mrt.h"

enum { ROUNDS = 21, CALLS = 20000, ELEMENTS = 16 };

static const int64_t shape[] = {1, ELEMENTS};
static float elements[ELEMENTS];
static mrt_session* session;
static mrt_value* tensor;

static void check(mrt_status status) {
  if (status == MRT_OK) return;
  fprintf(stderr, "%s\n", mrt_last_error());
  exit(1);
}

static void call(const char* method, mrt_value* argument) {
  mrt_value* result;
  check(mrt_session_call(session, method, &argument, 1, &result));
  mrt_value_release(result);
}

static void with_int(void) {
  mrt_value* number;
  check(mrt_value_new_int(0, &number));
  call("count", number);
  mrt_value_release(number);
}

static void with_tensor(void) { call("forward", tensor); }

static void with_array(void) {
  mrt_value* copy;
  check(mrt_tensor_new(MRT_FLOAT32, shape, 2, elements, sizeof elements, &copy));
  call("forward", copy);
  mrt_value_release(copy);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int compare(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double median(void (*action)(void)) {
  double times[ROUNDS];
  for (int round = 0; round < ROUNDS; ++round) {
    const double start = now();
    for (int i = 0; i < CALLS; ++i) action();
    times[round] = (now() - start) / CALLS;
  }
  qsort(times, ROUNDS, sizeof *times, compare);
  return times[ROUNDS / 2];
}

int main(void) {
  mrt_source* file;
  mrt_model* model;
  check(mrt_source_open_path("testdata/models/toolbox.ptl", &file));
  check(mrt_model_load(file, NULL, &model));
  check(mrt_session_new(model, 1, &session));
  check(mrt_tensor_new(MRT_FLOAT32, shape, 2, elements, sizeof elements, &tensor));
  printf("C|%.0f|%.0f|%.0f\n", median(with_int), median(with_tensor), median(with_array));
  return 0;
}
