package org.pytorch;

import android.content.res.AssetManager;
import java.util.Map;

/** Loads the same formats as {@link Module#load}, but does not call {@code eval()}. */
public class LiteModuleLoader {
  /** It has only static methods, but PyTorch's can be constructed too. */
  public LiteModuleLoader() {}

  /** Loads a file. */
  public static Module load(String modelPath) {
    return Loader.LITE.load(modelPath, null);
  }

  /** Loads a file, and fills in the extra files that the map's keys name. The map may be null. */
  public static Module load(String modelPath, Map<String, String> extraFiles, Device device) {
    return Loader.LITE.load(modelPath, extraFiles);
  }

  /** Loads an asset, where it lies in the APK if it is not compressed. */
  public static Module loadModuleFromAsset(AssetManager assetManager, String assetName) {
    return Loader.LITE.load(assetManager, assetName);
  }

  /** Loads an asset, to run on the CPU. */
  public static Module loadModuleFromAsset(
      AssetManager assetManager, String assetName, Device device) {
    return loadModuleFromAsset(assetManager, assetName);
  }
}
