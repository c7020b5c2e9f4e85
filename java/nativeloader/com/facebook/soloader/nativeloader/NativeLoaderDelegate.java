package com.facebook.soloader.nativeloader;

/** A way to load native libraries. */
public interface NativeLoaderDelegate {
  /** Loads one, by a name without "lib" and ".so". */
  boolean loadLibrary(String shortName, int flags);
}
