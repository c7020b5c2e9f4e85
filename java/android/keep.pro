# The native library finds these methods by name.
-keepclasseswithmembernames class mrt.CApiJNI {
    native <methods>;
}
