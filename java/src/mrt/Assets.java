package mrt;

import android.content.res.AssetFileDescriptor;
import android.content.res.AssetManager;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;

/** Loads models from an Android app's assets. */
public final class Assets {
  private Assets() {}

  /** Loads with the default options. */
  public static Model load(AssetManager assets, String name) throws IOException {
    return load(assets, name, new Model.Options());
  }

  /** Maps an uncompressed asset where it lies in the APK, and reads any other into memory. */
  public static Model load(AssetManager assets, String name, Model.Options options)
      throws IOException {
    try (AssetFileDescriptor asset = assets.openFd(name);
        FileInputStream apk = new FileInputStream(asset.getFileDescriptor())) {
      FileChannel.MapMode mode = FileChannel.MapMode.READ_ONLY;
      return Model.load(
          apk.getChannel().map(mode, asset.getStartOffset(), asset.getLength()), options);
    } catch (FileNotFoundException compressedOrAbsent) {
      try (InputStream stream = assets.open(name)) {
        return Model.load(stream, options);
      }
    }
  }
}
