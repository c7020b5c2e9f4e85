// What Java needs besides mrt.h: ways to reach its buffers, arrays and streams.
#pragma once

#include <jni.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>

#include "mrt.h"

namespace mrt::jni {

// These become methods of CApi. They trust their sizes, which the Java side checks.

void* AddressOf(JNIEnv* env, jobject direct_buffer);
jobject BufferAt(JNIEnv* env, void* address, size_t size);
jbyteArray TextAt(JNIEnv* env, const void* address);

// For arrays of any primitive type. Sizes are in bytes.
void CopyToArray(JNIEnv* env, const void* from, jobject to, size_t size);
void CopyFromArray(JNIEnv* env, jobject from, void* to, size_t size);
void CopyMemory(const void* from, void* to, size_t size);

// The object is not collected until Unpin, which Unpinner gives, is called with the result.
void* Pin(JNIEnv* env, jobject object);
void Unpin(void* reference);
mrt_release_callback Unpinner();

// An exception from the InputStream stays pending.
mrt_status ReadStream(JNIEnv* env, jobject stream, size_t size_hint, mrt_source** source);

#ifndef SWIG  // The rest serves the callbacks, and the typemaps in mrt.i.

// Null on a thread that Java has never seen.
JNIEnv* CurrentEnvironment();

template <typename To, typename From>
To Cast(From value) {
  if constexpr (std::is_pointer_v<To>) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Java holds pointers as longs.
    return reinterpret_cast<To>(static_cast<uintptr_t>(value));
  } else if constexpr (std::is_pointer_v<From>) {
    return static_cast<To>(reinterpret_cast<uintptr_t>(value));
  } else {
    return static_cast<To>(value);
  }
}

template <typename T>
void Store(JNIEnv* env, jlongArray output, T value) {
  const auto number = Cast<jlong>(value);
  if (output && !env->ExceptionCheck()) env->SetLongArrayRegion(output, 0, 1, &number);
}

inline void Store(JNIEnv* env, jdoubleArray output, jdouble number) {
  if (output && !env->ExceptionCheck()) env->SetDoubleArrayRegion(output, 0, 1, &number);
}

// Null for a null array or without memory, which mrt then refuses.
template <typename T, typename Array>
std::unique_ptr<T[]> Load(JNIEnv* env, Array array) {
  using Element =
      std::conditional_t<std::is_same_v<Array, jbyteArray>, jbyte,
                         std::conditional_t<std::is_same_v<Array, jlongArray>, jlong, jdouble>>;
  if (!array) return nullptr;
  const jsize count = env->GetArrayLength(array);
  std::unique_ptr<T[]> items(new (std::nothrow) T[count]);
  if (!items) return nullptr;
  auto* elements = static_cast<Element*>(env->GetPrimitiveArrayCritical(array, nullptr));
  if (!elements) return nullptr;
  std::transform(elements, elements + count, items.get(), Cast<T, Element>);
  env->ReleasePrimitiveArrayCritical(array, elements, JNI_ABORT);
  return items;
}

// Splits text in which each name ends in a zero.
class Names {
 public:
  Names(JNIEnv* env, jbyteArray joined);
  const char* const* get() const { return names_.get(); }

 private:
  std::unique_ptr<char[]> text_;
  std::unique_ptr<const char*[]> names_;
};

#endif  // SWIG

}  // namespace mrt::jni
