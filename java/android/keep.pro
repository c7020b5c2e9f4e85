# The native library finds these methods by name.
-keepclasseswithmembernames class mrt.CApiJNI {
    native <methods>;
}
-keepclassmembers class mrt.Callback {
    int invoke(long, long, long, long);
}
