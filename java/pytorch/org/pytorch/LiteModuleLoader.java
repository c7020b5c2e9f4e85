package org.pytorch;

import android.content.res.AssetManager;
import java.io.IOException;
import java.util.Map;
import mrt.Assets;

/** Loads modules. With mrt, it reads the same formats as {@link Module#load}. */
public class LiteModuleLoader {
  /** It has only static methods, but PyTorch's can be constructed too. */
  public LiteModuleLoader() {}

  /** Loads a file. */
  public static Module load(String modelPath) {
    return Module.load(modelPath);
  }

  /** Loads a file, and fills in the extra files that the map's keys name. The map may be null. */
  public static Module load(String modelPath, Map<String, String> extraFiles, Device device) {
    return Module.load(modelPath, extraFiles, device);
  }

  /** Loads an asset, where it lies in the APK if it is not compressed. */
  public static Module loadModuleFromAsset(AssetManager assetManager, String assetName) {
    try {
      return new Module(Assets.load(assetManager, assetName, Module.options()));
    } catch (IOException cause) {
      throw new IllegalArgumentException("cannot open the asset " + assetName, cause);
    }
  }

  /** Loads an asset, to run on the CPU. */
  public static Module loadModuleFromAsset(
      AssetManager assetManager, String assetName, Device device) {
    return loadModuleFromAsset(assetManager, assetName);
  }
}
