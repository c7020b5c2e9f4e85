#!/usr/bin/env bash
# Checks what can be checked of the AARs without an NDK. Run it from the root of the checkout.
set -euo pipefail

tools/setup build bindings android
cache=${MRT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mrt}
jdk=$cache/bindings/lib/jvm
android_jar=$cache/android/usr/share/java/com.android.android-23.jar
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

bazel() { tools/bazel "$1" --noshow_progress --show_result=0 "${@:2}"; }

# refused TEXT COMMAND...
refused() {
  if "${@:2}" >"$work/log" 2>&1 || ! grep -qF "$1" "$work/log"; then
    cat "$work/log"
    echo "${*:2} should have failed with: $1"
    exit 1
  fi
}

echo "Without an NDK, the target says what it needs."
ANDROID_NDK_HOME='' refused "Set ANDROID_NDK_HOME" bazel build //java:aar
ANDROID_NDK_HOME=$work refused "there is no $work" bazel build //java:aar

echo "With Debian's clang where the NDK has its own, every ABI is built and packed."
export ANDROID_NDK_HOME=$cache/android/ndk # Bazel's sandbox cannot see /tmp.
bin=$ANDROID_NDK_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin
rm -rf "$ANDROID_NDK_HOME"
mkdir -p "$bin"
printf '#!/bin/sh\nexec clang-19 -Qunused-arguments -L%s "$@"\n' "$bin" >"$bin/clang"
chmod +x "$bin/clang"
for library in c++_static c++abi log m; do ar rc "$bin/lib$library.a"; done
bazel build --nobuild //java:aar
bazel build //java:probe_aar //java:nativeloader_aar //java:pytorch_aar //java:libmrt_jni.so
unzip -q -d "$work/mrt" bazel-bin/java/probe/mrt/mrt-android/*/*.aar
unzip -q -d "$work/pytorch" bazel-bin/java/maven/mrt/mrt-pytorch-android/*/*.aar
diff <(cd "$work/mrt" && find . -type f | LC_ALL=C sort) <(
  printf './%s\n' AndroidManifest.xml R.txt classes.jar \
    jni/{arm64-v8a,armeabi-v7a,x86_64}/libprobe.so proguard.txt
)
python=$cache/tools/bin/python3
needs=$("$python" -c 'import sys, xml.etree.ElementTree as xml
print(xml.parse(sys.argv[1]).findtext("{*}dependencies/{*}dependency/{*}artifactId"))' \
  bazel-bin/java/maven/mrt/mrt-pytorch-android/*/*.pom)
[[ $needs == mrt-android ]]

echo "No library is packed that Android could not load."
pack() {
  "$python" java/android/pack_aar.py a 1 "$work"/a.{aar,pom} --classes /dev/null --library "$@"
}
refused "needs libc.so.6" pack x86_64 bazel-bin/java/libmrt_jni.so
refused "not linked by the NDK" pack x86_64 bazel-bin/java/libmrt_jni.so
refused "another CPU" pack arm64-v8a "$work/mrt/jni/x86_64/libprobe.so"
link_probe() { clang-19 -fuse-ld=lld -shared -nostdlib java/android/probe.c -o "$@"; }
link_probe "$work/libc++_shared.so"
refused "16 KB" pack x86_64 "$work/libc++_shared.so"
link_probe "$work/needy.so" -L"$work" -lc++_shared
refused "needs libc++_shared.so" pack x86_64 "$work/needy.so"

echo "Against android.jar alone, the sources give the class files that are packed."
mapfile -t sources < <(find java/src java/pytorch bazel-bin/java/generated/ -name '*.java')
"$jdk/bin/javac" -source 8 -target 8 -g -encoding UTF-8 -bootclasspath "$android_jar" \
  -d "$work/compiled" "${sources[@]}"
unzip -q -d "$work/packed" "$work/mrt/classes.jar"
unzip -q -d "$work/packed" "$work/pytorch/classes.jar"
diff -r "$work/compiled" "$work/packed"

echo "An app's shrinker keeps the native methods, and all of it dexes for Android 5."
"$jdk/bin/javac" --release 8 -cp "$android_jar:$work/packed" -d "$work/app" \
  java/examples/Migrated.java
proguard -injars "$work/app:$work/packed" -libraryjars "$android_jar" -outjars "$work/shrunk.jar" \
  -include "$work/mrt/proguard.txt" -keep 'class Migrated { *; }' -dontnote -dontoptimize >/dev/null
"$jdk/bin/javap" -p -cp "$work/shrunk.jar" mrt.CApiJNI | grep 'native .* mrt_1\?session_1\?call('
"$jdk/bin/java" -cp "$cache/android/usr/share/java/com.android.dx.jar" com.android.dx.command.Main \
  --dex --min-sdk-version=21 --output="$work/classes.dex" "$work"/{mrt,pytorch}/classes.jar
dexdump -c "$work/classes.dex"
for artifact in mrt pytorch; do
  aapt package -f -M "$work/$artifact/AndroidManifest.xml" -I "$android_jar" -F "$work/app.apk"
done
