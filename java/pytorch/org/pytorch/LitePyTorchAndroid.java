package org.pytorch;

import android.content.res.AssetManager;

/** Assets and threads. */
public final class LitePyTorchAndroid {
  private LitePyTorchAndroid() {}

  /** Loads an asset, where it lies in the APK if it is not compressed. */
  public static Module loadModuleFromAsset(AssetManager assetManager, String assetName) {
    return LiteModuleLoader.loadModuleFromAsset(assetManager, assetName);
  }

  /** Loads an asset, to run on the CPU. */
  public static Module loadModuleFromAsset(
      AssetManager assetManager, String assetName, Device device) {
    return loadModuleFromAsset(assetManager, assetName);
  }

  /** Sets the number of threads, at least 1, for each module that has not been called yet. */
  public static void setNumThreads(int numThreads) {
    Sessions.setThreads(numThreads);
  }
}
