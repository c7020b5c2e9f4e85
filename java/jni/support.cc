#include "java/jni/support.h"

#include <cstring>

namespace mrt::jni {
namespace {

JavaVM* java_vm;

struct Stream {
  static constexpr size_t kChunkSize = 1 << 16;

  static mrt_status Read(void* self, void* buffer, size_t capacity, size_t* size) {
    const auto& [env, stream, read, chunk] = *static_cast<Stream*>(self);
    const auto wanted = static_cast<jint>(std::min(capacity, kChunkSize));
    const jint count = env->CallIntMethod(stream, read, chunk, 0, wanted);
    if (env->ExceptionCheck()) return MRT_ERROR_IO;
    *size = std::clamp(count, 0, wanted);
    env->GetByteArrayRegion(chunk, 0, static_cast<jsize>(*size), static_cast<jbyte*>(buffer));
    return MRT_OK;
  }

  JNIEnv* env;
  jobject stream;
  jmethodID read;
  jbyteArray chunk;
};

}  // namespace

void* AddressOf(JNIEnv* env, jobject direct_buffer) {
  return env->GetDirectBufferAddress(direct_buffer);
}

jobject BufferAt(JNIEnv* env, void* address, size_t size) {
  return env->NewDirectByteBuffer(address, static_cast<jlong>(size));
}

jbyteArray TextAt(JNIEnv* env, const void* address) {
  const auto size = static_cast<jsize>(std::strlen(static_cast<const char*>(address)));
  jbyteArray bytes = env->NewByteArray(size);
  if (bytes) env->SetByteArrayRegion(bytes, 0, size, static_cast<const jbyte*>(address));
  return bytes;
}

void CopyToArray(JNIEnv* env, const void* from, jobject to, size_t size) {
  if (void* elements = env->GetPrimitiveArrayCritical(static_cast<jarray>(to), nullptr)) {
    CopyMemory(from, elements, size);
    env->ReleasePrimitiveArrayCritical(static_cast<jarray>(to), elements, 0);
  }
}

void CopyFromArray(JNIEnv* env, jobject from, void* to, size_t size) {
  if (void* elements = env->GetPrimitiveArrayCritical(static_cast<jarray>(from), nullptr)) {
    CopyMemory(elements, to, size);
    env->ReleasePrimitiveArrayCritical(static_cast<jarray>(from), elements, JNI_ABORT);
  }
}

void CopyMemory(const void* from, void* to, size_t size) {
  if (size > 0) std::memcpy(to, from, size);
}

void* Pin(JNIEnv* env, jobject object) { return env->NewGlobalRef(object); }
mrt_release_callback Unpinner() { return Unpin; }

// mrt may drop a loan on a thread of its own, which Java has never seen.
void Unpin(void* reference) {
  JNIEnv* env = CurrentEnvironment();
  const bool is_known = env != nullptr;
#ifdef __ANDROID__
  JNIEnv** attached = &env;
#else
  void** attached = reinterpret_cast<void**>(&env);
#endif
  if (!is_known && java_vm->AttachCurrentThread(attached, nullptr) != JNI_OK) return;
  env->DeleteGlobalRef(static_cast<jobject>(reference));
  if (!is_known) java_vm->DetachCurrentThread();
}

JNIEnv* CurrentEnvironment() {
  JNIEnv* env = nullptr;
  java_vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_6);
  return env;
}

mrt_status ReadStream(JNIEnv* env, jobject stream, size_t size_hint, mrt_source** source) {
  Stream reader{env, stream, env->GetMethodID(env->GetObjectClass(stream), "read", "([BII)I"),
                env->NewByteArray(Stream::kChunkSize)};
  if (!reader.chunk) return MRT_ERROR_OUT_OF_MEMORY;
  return mrt_source_read(Stream::Read, &reader, size_hint, source);
}

Names::Names(JNIEnv* env, jbyteArray joined) : text_(Load<char>(env, joined)) {
  if (!text_) return;
  const char* name = text_.get();
  const char* end = name + env->GetArrayLength(joined);
  names_.reset(new (std::nothrow) const char*[std::count(name, end, '\0')]);
  for (size_t i = 0; names_ && name < end; name += std::strlen(name) + 1) names_[i++] = name;
}

}  // namespace mrt::jni

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  mrt::jni::java_vm = vm;
  return JNI_VERSION_1_6;
}
