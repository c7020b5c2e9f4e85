package org.pytorch;

import android.content.res.AssetManager;

/** Assets and threads. */
public final class PyTorchAndroid {
  private PyTorchAndroid() {}

  /** Loads an asset as after {@code eval()}, where it lies in the APK if it is not compressed. */
  public static Module loadModuleFromAsset(AssetManager assetManager, String assetName) {
    return Loader.FULL.load(assetManager, assetName);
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
