package org.pytorch;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.pytorch.torchvision.TensorImageUtils.bitmapToFloat32Tensor;
import static org.pytorch.torchvision.TensorImageUtils.bitmapToFloatBuffer;
import static org.pytorch.torchvision.TensorImageUtils.imageYUV420CenterCropToFloat32Tensor;

import android.graphics.Bitmap;
import android.graphics.ImageFormat;
import android.media.Image;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import org.junit.Test;

public class TensorImageUtilsTest {
  // With these, a tensor holds the levels from 0 to 255.
  private static final float[] MEAN = {0, 0, 0};
  private static final float[] STD = {1 / 255f, 1 / 255f, 1 / 255f};

  private static final Bitmap BITMAP = Bitmap.createBitmap(
      new int[] {0xff010203, 0xff040506, 0xff070809, 0x000a0bff}, 2, 2, Bitmap.Config.ARGB_8888);

  /** Its rows are padded, and its samples lie apart, as a camera's may. */
  private static Image.Plane plane(int width, int height, int step, IntBinaryOperator level) {
    int rowStride = width * step + 3;
    ByteBuffer bytes = ByteBuffer.allocateDirect(rowStride * (height - 1) + step * (width - 1) + 1);
    for (int i = 0; i < width * height; ++i) {
      int x = i % width;
      int y = i / width;
      bytes.put(y * rowStride + x * step, (byte) level.applyAsInt(x, y));
    }
    return new Image.Plane() {
      @Override
      public ByteBuffer getBuffer() {
        return bytes;
      }

      @Override
      public int getRowStride() {
        return rowStride;
      }

      @Override
      public int getPixelStride() {
        return step;
      }
    };
  }

  private static Image image(int width, int height, IntBinaryOperator... yuv) {
    return new Image() {
      @Override
      public int getFormat() {
        return ImageFormat.YUV_420_888;
      }

      @Override
      public int getWidth() {
        return width;
      }

      @Override
      public int getHeight() {
        return height;
      }

      @Override
      public Plane[] getPlanes() {
        return new Plane[] {
          plane(width, height, 1, yuv[0]),
          plane(width / 2, height / 2, 2, yuv[1]),
          plane(width / 2, height / 2, 2, yuv[2])
        };
      }
    };
  }

  /** Says which pixels of a grey image, numbered row by row, end up in the tensor. */
  private static void assertPicks(int degrees, int width, int height, int... expected) {
    Image grey = image(6, 4, (x, y) -> 16 + 8 * (6 * y + x), (x, y) -> 128, (x, y) -> 128);
    Tensor tensor = imageYUV420CenterCropToFloat32Tensor(grey, degrees, width, height, MEAN, STD);
    assertArrayEquals(new long[] {1, 3, height, width}, tensor.shape());
    float[] levels = tensor.getDataAsFloatArray();
    int[] picked = new int[width * height];
    Arrays.setAll(picked, i -> Math.round(levels[i] * 219 / 255 / 8));
    assertArrayEquals(expected, picked);
  }

  @Test
  public void rotatesCropsAndScales() {
    assertPicks(0, 2, 2, 1, 3, 13, 15);
    assertPicks(180, 2, 2, 22, 20, 10, 8);
    assertPicks(90, 2, 3, 18, 6, 20, 8, 22, 10);
    assertPicks(270, 2, 3, 5, 17, 3, 15, 1, 13);
    assertPicks(0, 3, 3, 1, 2, 3, 7, 8, 9, 13, 14, 15);
    assertPicks(
        0, 12, 2, 6, 6, 7, 7, 8, 8, 9, 9, 10, 10, 11, 11, 6, 6, 7, 7, 8, 8, 9, 9, 10, 10, 11, 11);
  }

  @Test
  public void convertsColours() {
    // BT.601's red on the left, and its blue on the right.
    Image image = image(
        4, 2, (x, y) -> x < 2 ? 81 : 41, (x, y) -> x < 1 ? 90 : 240, (x, y) -> x < 1 ? 240 : 110);
    Tensor tensor =
        imageYUV420CenterCropToFloat32Tensor(image, 0, 2, 1, MEAN, STD, MemoryFormat.CHANNELS_LAST);
    assertArrayEquals(new float[] {255, 0, 0, 0, 0, 255}, tensor.getDataAsFloatArray(), 1.5f);
    assertThrows(
        IllegalArgumentException.class,
        () -> imageYUV420CenterCropToFloat32Tensor(image, 45, 2, 1, MEAN, STD));
  }

  @Test
  public void convertsBitmaps() {
    assertArrayEquals(
        new float[] {1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 255},
        bitmapToFloat32Tensor(BITMAP, MEAN, STD).getDataAsFloatArray(),
        1e-3f);
    Tensor column =
        bitmapToFloat32Tensor(BITMAP, 1, 0, 1, 2, MEAN, STD, MemoryFormat.CHANNELS_LAST);
    assertEquals(MemoryFormat.CHANNELS_LAST, column.memoryFormat());
    assertArrayEquals(new long[] {1, 3, 2, 1}, column.shape());
    assertArrayEquals(new float[] {4, 5, 6, 10, 11, 255}, column.getDataAsFloatArray(), 1e-3f);
  }

  @Test
  public void writesAtAnOffset() {
    FloatBuffer buffer = FloatBuffer.allocate(4);
    bitmapToFloatBuffer(BITMAP, 0, 1, 1, 1, MEAN, STD, buffer, 1);
    assertArrayEquals(new float[] {0, 7, 8, 9}, buffer.array(), 1e-3f);
    assertThrows(
        IllegalStateException.class,
        () -> bitmapToFloatBuffer(BITMAP, 0, 1, 1, 1, MEAN, STD, buffer, 2));
    assertThrows(
        IllegalArgumentException.class, () -> bitmapToFloat32Tensor(BITMAP, new float[1], STD));
  }
}
