package org.pytorch.torchvision;

import java.nio.FloatBuffer;
import org.pytorch.MemoryFormat;

/** Normalises pixels into a buffer that holds a picture of three channels. */
final class PixelWriter {
  private final float[][] normalised = new float[3][256];
  private final FloatBuffer buffer;
  private final int offset;
  private final int pixelStride;
  private final int channelStride;

  PixelWriter(
      int width,
      int height,
      float[] mean,
      float[] std,
      FloatBuffer buffer,
      int offset,
      MemoryFormat format) {
    if ((long) offset + elementCount(width, height) > buffer.capacity()) {
      throw new IllegalStateException("Buffer underflow: the picture does not fit");
    }
    if (mean.length != 3 || std.length != 3) {
      throw new IllegalArgumentException("normMeanRGB and normStdRGB must have 3 elements each");
    }
    if (format != MemoryFormat.CONTIGUOUS && format != MemoryFormat.CHANNELS_LAST) {
      throw new IllegalArgumentException("a picture cannot be " + format);
    }
    for (int channel = 0; channel < 3; ++channel) {
      for (int level = 0; level < 256; ++level) {
        normalised[channel][level] = (level / 255f - mean[channel]) / std[channel];
      }
    }
    this.buffer = buffer;
    this.offset = offset;
    pixelStride = format == MemoryFormat.CONTIGUOUS ? 1 : 3;
    channelStride = format == MemoryFormat.CONTIGUOUS ? width * height : 1;
  }

  static int elementCount(int width, int height) {
    if (width <= 0 || height <= 0 || (long) width * height > Integer.MAX_VALUE / 3) {
      throw new IllegalArgumentException("a picture cannot be " + width + " by " + height);
    }
    return 3 * width * height;
  }

  /** The index counts pixels row by row. */
  void put(int index, int argb) {
    int at = offset + index * pixelStride;
    buffer.put(at, normalised[0][argb >> 16 & 255]);
    buffer.put(at + channelStride, normalised[1][argb >> 8 & 255]);
    buffer.put(at + 2 * channelStride, normalised[2][argb & 255]);
  }
}
