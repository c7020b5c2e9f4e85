#!/usr/bin/env bash
# Checks what can be checked of the AARs without an NDK. Run it from the root of the checkout.
set -euo pipefail

tools/setup bindings debian android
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

echo "With a stand-in for it, the build reaches every ABI, and the real library is packed for one."
ANDROID_NDK_HOME=$(tools/stand_ins/install.sh)/ndk
export ANDROID_NDK_HOME
bazel build --nobuild //java:aar
bazel build --config=stand_in_ndk //java:{stand_in,nativeloader,pytorch}_aar
mkdir "$work/maven"
cp -RL --no-preserve=mode bazel-bin/java/{maven,stand_in}/mrt "$work/maven"
for artifact in android nativeloader pytorch-android; do
  unzip -q -d "$work/$artifact" "$work/maven/mrt/mrt-$artifact"/*/*.aar
done
for file in META-INF/NOTICES.txt proguard.txt prefab/prefab.json; do
  test -s "$work/android/$file"
done
unzip -q -d "$work/symbols" "$work"/maven/mrt/mrt-android/*/*-symbols.zip
library=$work/android/jni/x86_64/libmrt_jni.so
address=$(llvm-nm-19 -D "$library" | awk '$3 == "mrt_session_call" { print "0x" $1 }')
llvm-symbolizer-19 --obj="$work/symbols/x86_64/libmrt_jni.so" "$address" | grep 'c_api/session.cc:'

echo "C++ for LibTorch builds against the Prefab modules, and runs."
modules=$work/android/prefab/modules
c++ -std=c++14 -I"$modules/libtorch/include" -I"$modules/mrt/include" libtorch/tour.cc \
  "$modules/mrt/libs/android.x86_64/libmrt_jni.so" -o "$work/tour"
LD_LIBRARY_PATH=${library%/*} "$work/tour" testdata/models | diff libtorch/tour.txt -

echo "Gradle finds them under a new project's settings, also for a plug-in that pins org.pytorch."
cp -R java/android/consumer "$work"
JAVA_HOME=$jdk "$cache/phones/bin/gradle" --offline --no-daemon --quiet -g "$work/gradle" \
  -p "$work/consumer" artifacts | diff - <(printf 'mrt-%s\n' android nativeloader pytorch-android)

echo "No library is packed that Android could not load."
pack() {
  "$cache/tools/bin/python3" java/android/pack_aar.py a 1 "$work/a" --classes /dev/null \
    --library "$1" "$2" "$2"
}
refused "needs libc.so.6" pack x86_64 "$library"
refused "not linked by the NDK" pack x86_64 "$library"
refused "another CPU" pack arm64-v8a "$library"
clang-19 -fuse-ld=lld -shared -nostdlib -x c /dev/null -o "$work/empty.so"
refused "16 KB" pack x86_64 "$work/empty.so"

echo "Against android.jar alone, the sources give the class files that are packed."
mapfile -t sources < <(find java/{src,nativeloader,pytorch} bazel-bin/java/generated/ -name '*.java')
"$jdk/bin/javac" -source 8 -target 8 -g -encoding UTF-8 -bootclasspath "$android_jar" \
  -d "$work/compiled" "${sources[@]}"
for jar in "$work"/*/classes.jar; do unzip -q -d "$work/packed" "$jar"; done
diff -r "$work/compiled" "$work/packed"

echo "An app's shrinker keeps the native methods, and all of it dexes for Android 5."
"$jdk/bin/javac" --release 8 -cp "$android_jar:$work/packed" -d "$work/app" \
  java/examples/Migrated.java
proguard -injars "$work/app:$work/packed" -libraryjars "$android_jar" -outjars "$work/shrunk.jar" \
  -include "$work/android/proguard.txt" -keep 'class Migrated { *; }' -dontnote -dontoptimize >/dev/null
"$jdk/bin/javap" -p -cp "$work/shrunk.jar" mrt.CApiJNI | grep 'native .* mrt_1\?session_1\?call('
"$jdk/bin/java" -cp "$cache/android/usr/share/java/com.android.dx.jar" com.android.dx.command.Main \
  --dex --min-sdk-version=21 --output="$work/classes.dex" "$work"/*/classes.jar
dexdump -c "$work/classes.dex"
for artifact in android nativeloader pytorch-android; do
  aapt package -f -M "$work/$artifact/AndroidManifest.xml" -I "$android_jar" -F "$work/app.apk"
done
