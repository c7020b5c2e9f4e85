// Turns mrt.h into the package-private class CApi. The rules go by type, so a new function in the
// header needs nothing here:
//   a status          is thrown as an MrtException
//   a pointer         is a long
//   an output         is an array of one element
//   an array or text  is copied for the call; text is real UTF-8, not JNI's kind
%module CApi

%{
#include "java/jni/callbacks.h"
#include "java/jni/support.h"
#include "mrt.h"
%}

%include <enumsimple.swg>
%javaconst(1);
%pragma(java) moduleclassmodifiers = "final class"
%pragma(java) jniclassclassmodifiers = "final class"
%pragma(java) constantsmodifiers = "interface"
%pragma(java) jniclasscode = %{
  static {
    NativeLibrary.load();
  }
%}

%apply long long { size_t, int64_t, uint64_t, uint32_t };
%apply int { int32_t };

%define JAVA_TYPE(C_TYPE, JNI_NAME, JAVA_NAME)
%typemap(jni) C_TYPE JNI_NAME
%typemap(jtype) C_TYPE JAVA_NAME
%typemap(jstype) C_TYPE JAVA_NAME
%typemap(javain) C_TYPE "$javainput"
%typemap(argout) C_TYPE ""
%typemap(freearg) C_TYPE ""
%enddef

%typemap(jstype) mrt_status "int"
%typemap(javaout) mrt_status {
    return MrtException.check($jnicall);
  }

JAVA_TYPE(SWIGTYPE*, "jlong", "long")
%typemap(in) SWIGTYPE* "$1 = mrt::jni::Cast<$1_ltype>($input);"
%typemap(out) SWIGTYPE* "$result = mrt::jni::Cast<jlong>($1);"
%typemap(javaout) SWIGTYPE* {
    return $jnicall;
  }

%define OUTPUT(C_TYPE, JNI_NAME, JAVA_NAME)
JAVA_TYPE(C_TYPE, JNI_NAME, JAVA_NAME)
%typemap(in) C_TYPE ($*1_ltype output) "output = {}; $1 = &output;"
%typemap(argout) C_TYPE "mrt::jni::Store(jenv, $input, *$1);"
%enddef

%define INPUT(C_TYPE, JNI_NAME, JAVA_NAME)
JAVA_TYPE(C_TYPE, JNI_NAME, JAVA_NAME)
%typemap(in) C_TYPE %{
  const auto items$argnum = mrt::jni::Load<$*1_ltype>(jenv, $input);
  $1 = items$argnum.get();
%}
%enddef

%define NUMBERS(C_TYPE, JNI_NAME, JAVA_NAME)
OUTPUT(C_TYPE*, JNI_NAME, JAVA_NAME)
INPUT(const C_TYPE*, JNI_NAME, JAVA_NAME)
%enddef

NUMBERS(bool, "jlongArray", "long[]")
NUMBERS(int32_t, "jlongArray", "long[]")
NUMBERS(uint32_t, "jlongArray", "long[]")
NUMBERS(int64_t, "jlongArray", "long[]")
NUMBERS(uint64_t, "jlongArray", "long[]")
NUMBERS(size_t, "jlongArray", "long[]")
NUMBERS(float, "jdoubleArray", "double[]")
NUMBERS(double, "jdoubleArray", "double[]")
OUTPUT(enum SWIGTYPE*, "jlongArray", "long[]")
OUTPUT(SWIGTYPE**, "jlongArray", "long[]")
INPUT(SWIGTYPE* const*, "jlongArray", "long[]")

INPUT(const char*, "jbyteArray", "byte[]")
%typemap(jstype) const char* "String"
%typemap(javain) const char* "Text.encodeNames($javainput)"
%typemap(out) const char* "$result = mrt::jni::TextAt(jenv, $1);"
%typemap(javaout) const char* {
    return Text.decode($jnicall);
  }

// Text that comes with its size may hold zeros.
%typemap(javain) const char* text "Text.encode($javainput)"

JAVA_TYPE(const char* const*, "jbyteArray", "byte[]")
%typemap(jstype) const char* const* "String[]"
%typemap(javain) const char* const* "Text.encodeNames($javainput)"
%typemap(in) const char* const* %{
  const mrt::jni::Names names$argnum(jenv, $input);
  $1 = const_cast<$1_ltype>(names$argnum.get());
%}

%typemap(in, numinputs = 0) JNIEnv* "$1 = jenv;"

#define MRT_API
%include "mrt.h"
%include "callbacks.h"
%include "support.h"
