package mrt;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Loads the JNI library: from the desktop jar if that has it, or else as any other library. */
final class NativeLibrary {
  private static final String NAME = "mrt_jni";

  private NativeLibrary() {}

  static void load() {
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    String resource = "/mrt/native/" + platform + "/" + System.mapLibraryName(NAME);
    try (InputStream packed = NativeLibrary.class.getResourceAsStream(resource)) {
      if (packed == null) {
        System.loadLibrary(NAME);
      } else {
        loadCopy(packed);
      }
    } catch (IOException cause) {
      throw new UnsatisfiedLinkError("cannot unpack " + resource + ": " + cause);
    }
  }

  private static void loadCopy(InputStream packed) throws IOException {
    File copy = File.createTempFile(NAME, null);
    try {
      try (OutputStream out = new FileOutputStream(copy)) {
        byte[] chunk = new byte[1 << 16];
        for (int size; (size = packed.read(chunk)) >= 0; ) {
          out.write(chunk, 0, size);
        }
      }
      System.load(copy.getAbsolutePath());
    } finally {
      copy.delete();
    }
  }
}
