// Lets mrt call Java. Each function gives a C callback whose `user_data` is a pinned mrt.Callback,
// and which hands that its other parameters as longs. These become methods of CApi.
#pragma once

#include <jni.h>

#include "mrt.h"

namespace mrt::jni {

mrt_log_callback LogRelay();
mrt_observer_callback ObserverRelay();
mrt_operator_callback OperatorRelay();
mrt_profiler_callback ProfilerRelay();
mrt_progress_callback ProgressRelay();
mrt_step_callback StepRelay();
mrt_weight_callback WeightRelay();
mrt_write_callback WriteRelay();

// For the arrays of handles that callbacks read and fill, whose items may have 32 or 64 bits.
void* HandleAt(const void* handles, size_t index);
void SetHandleAt(void* handles, size_t index, void* handle);

// mrt_fail, which Java would throw at once.
void SetLastError(const char* message);

}  // namespace mrt::jni
