#include "java/jni/callbacks.h"

#include "java/jni/support.h"

namespace mrt::jni {
namespace {

// mrt calls back on the thread that called it, which is one of Java's.
template <typename Result, typename... Parameters>
Result Relay(void* callback, Parameters... parameters) {
  JNIEnv* const env = CurrentEnvironment();
  const jvalue arguments[4] = {{.j = Cast<jlong>(parameters)}...};
  jint status = MRT_ERROR_OUT_OF_MEMORY;  // Callback.invoke lets no other exception through.
  if (!env->ExceptionCheck()) {
    jclass type = env->GetObjectClass(static_cast<jobject>(callback));
    jmethodID invoke = env->GetMethodID(type, "invoke", "(JJJJ)I");
    env->DeleteLocalRef(type);
    const jint given = env->CallIntMethodA(static_cast<jobject>(callback), invoke, arguments);
    if (!env->ExceptionCheck()) status = given;
  }
  return static_cast<Result>(status);
}

}  // namespace

mrt_log_callback LogRelay() { return Relay; }
mrt_observer_callback ObserverRelay() { return Relay; }
mrt_operator_callback OperatorRelay() { return Relay; }
mrt_profiler_callback ProfilerRelay() { return Relay; }
mrt_progress_callback ProgressRelay() { return Relay; }
mrt_step_callback StepRelay() { return Relay; }
mrt_weight_callback WeightRelay() { return Relay; }
mrt_write_callback WriteRelay() { return Relay; }

void* HandleAt(const void* handles, size_t index) {
  return static_cast<mrt_value* const*>(handles)[index];
}

void SetHandleAt(void* handles, size_t index, void* handle) {
  static_cast<mrt_value**>(handles)[index] = static_cast<mrt_value*>(handle);
}

void SetLastError(const char* message) { mrt_fail(MRT_OK, message); }

}  // namespace mrt::jni
