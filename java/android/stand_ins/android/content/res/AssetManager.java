package android.content.res;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;

/** Serves one asset, which is the end of a file. */
public final class AssetManager {
  private final File apk;
  private final String name;
  private final long offset;
  private final boolean isCompressed;

  public AssetManager(File apk, String name, long offset, boolean isCompressed) {
    this.apk = apk;
    this.name = name;
    this.offset = offset;
    this.isCompressed = isCompressed;
  }

  public InputStream open(String name) throws IOException {
    InputStream stream = openApk(name, true);
    stream.skip(offset);
    return stream;
  }

  public AssetFileDescriptor openFd(String name) throws IOException {
    return new AssetFileDescriptor(openApk(name, !isCompressed), offset, apk.length() - offset);
  }

  private FileInputStream openApk(String name, boolean isAllowed) throws IOException {
    if (!isAllowed || !name.equals(this.name)) {
      throw new FileNotFoundException(name);
    }
    return new FileInputStream(apk);
  }
}
