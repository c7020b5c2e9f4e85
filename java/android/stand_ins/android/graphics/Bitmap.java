package android.graphics;

import java.nio.Buffer;
import java.nio.ByteBuffer;

public final class Bitmap {
  public enum Config {
    ARGB_8888
  }

  private final int[] colors;
  private final int width;
  private final int height;

  private Bitmap(int[] colors, int width, int height) {
    this.colors = colors.clone();
    this.width = width;
    this.height = height;
  }

  public static Bitmap createBitmap(int[] colors, int width, int height, Config config) {
    return new Bitmap(colors, width, height);
  }

  public int getWidth() {
    return width;
  }

  public int getHeight() {
    return height;
  }

  public Config getConfig() {
    return Config.ARGB_8888;
  }

  public int getRowBytes() {
    return 4 * width;
  }

  public int getByteCount() {
    return getRowBytes() * height;
  }

  public Bitmap copy(Config config, boolean isMutable) {
    return new Bitmap(colors, width, height);
  }

  public void copyPixelsToBuffer(Buffer bytes) {
    for (int color : colors) {
      for (int shift : new int[] {16, 8, 0, 24}) {
        ((ByteBuffer) bytes).put((byte) (color >> shift));
      }
    }
  }

  public void getPixels(int[] pixels, int offset, int stride, int x, int y, int width, int height) {
    if (x < 0 || y < 0 || x + width > this.width || y + height > this.height) {
      throw new IllegalArgumentException("the area lies outside the bitmap");
    }
    for (int row = 0; row < height; ++row) {
      System.arraycopy(colors, (y + row) * this.width + x, pixels, offset + row * stride, width);
    }
  }
}
