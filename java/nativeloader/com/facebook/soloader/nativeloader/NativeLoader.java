package com.facebook.soloader.nativeloader;

/** What apps call to load PyTorch's libraries before they use a module. */
public final class NativeLoader {
  private static NativeLoaderDelegate delegate;

  private NativeLoader() {}

  /** Sets what loads libraries. It throws {@link IllegalStateException} the second time. */
  public static synchronized void init(NativeLoaderDelegate loader) {
    if (isInitialized()) {
      throw new IllegalStateException("NativeLoader has a delegate already");
    }
    delegate = loader;
  }

  /** Sets what loads libraries, unless that has been done. */
  public static synchronized void initIfUninitialized(NativeLoaderDelegate loader) {
    if (!isInitialized()) {
      init(loader);
    }
  }

  /** Returns whether there is a delegate. */
  public static synchronized boolean isInitialized() {
    return delegate != null;
  }

  /** The same as the next, without flags. */
  public static boolean loadLibrary(String shortName) {
    return loadLibrary(shortName, 0);
  }

  /** Loads a library. PyTorch's and torchvision's need no loading, since mrt does their work. */
  public static boolean loadLibrary(String shortName, int flags) {
    if (shortName.matches("pytorch_jni(_lite)?|pytorch_vision_jni|torchvision_ops")) {
      return true;
    }
    NativeLoaderDelegate loader;
    synchronized (NativeLoader.class) {
      // PyTorch's classes set this one as they load, and apps count on that.
      loader = isInitialized() ? delegate : new SystemDelegate();
    }
    return loader.loadLibrary(shortName, flags);
  }
}
