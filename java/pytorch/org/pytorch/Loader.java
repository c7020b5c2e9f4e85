package org.pytorch;

import android.content.res.AssetManager;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import mrt.Assets;
import mrt.Model;

/** PyTorch's two loaders, which differ in that the full one calls {@code eval()}. */
enum Loader {
  FULL,
  LITE;

  /** Apps read results in the order of memory, so that order must be PyTorch's. */
  private Model.Options options() {
    return new Model.Options().setPass("result_layout", false).setEval(this == FULL);
  }

  Module load(String path, Map<String, String> extraFiles) {
    Model model;
    try {
      model = Model.load(snapshot(new File(path)), options());
    } catch (IOException noSnapshot) {
      model = Model.load(new File(path), options().setCopy(true));
    }
    if (extraFiles != null) {
      for (Map.Entry<String, String> entry : extraFiles.entrySet()) {
        byte[] contents = model.extraFile(entry.getKey());
        entry.setValue(contents == null ? "" : new String(contents, StandardCharsets.UTF_8));
      }
    }
    return new Module(model);
  }

  Module load(AssetManager assets, String name) {
    try {
      return new Module(Assets.load(assets, name, options()));
    } catch (IOException cause) {
      throw new IllegalArgumentException("cannot open the asset " + name, cause);
    }
  }

  /**
   * Apps copy an asset over the same file again and again, which a mapping would not survive. A
   * copy in memory would stay beside the packed weights; one in a nameless file can be paged out.
   */
  private static ByteBuffer snapshot(File file) throws IOException {
    if (file.length() > Integer.MAX_VALUE) {
      throw new IOException(file + " does not fit in a buffer");
    }
    File copy = File.createTempFile("mrt", null);
    try (FileChannel to = new RandomAccessFile(copy, "rw").getChannel()) {
      copy.delete(); // At once, so that a kill leaves nothing behind.
      try (FileChannel from = new FileInputStream(file).getChannel()) {
        while (to.transferFrom(from, to.size(), Integer.MAX_VALUE - to.size()) > 0) {}
      }
      return to.map(FileChannel.MapMode.READ_ONLY, 0, to.size());
    }
  }
}
