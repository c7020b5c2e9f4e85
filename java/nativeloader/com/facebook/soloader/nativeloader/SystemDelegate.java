package com.facebook.soloader.nativeloader;

/** Loads with {@link System#loadLibrary}. */
public class SystemDelegate implements NativeLoaderDelegate {
  /** Makes one. */
  public SystemDelegate() {}

  @Override
  public boolean loadLibrary(String shortName, int flags) {
    System.loadLibrary(shortName);
    return true;
  }
}
