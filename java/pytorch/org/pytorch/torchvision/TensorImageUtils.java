package org.pytorch.torchvision;

import android.graphics.Bitmap;
import android.media.Image;
import java.nio.FloatBuffer;
import org.pytorch.MemoryFormat;
import org.pytorch.Tensor;

/**
 * Makes float tensors of 1 x 3 x height x width from pictures. Each channel is scaled to lie from 0
 * to 1, and then has its mean subtracted and is divided by its standard deviation.
 */
public final class TensorImageUtils {
  /** The means that torchvision's models expect. */
  public static float[] TORCHVISION_NORM_MEAN_RGB = {0.485f, 0.456f, 0.406f};

  /** The standard deviations that torchvision's models expect. */
  public static float[] TORCHVISION_NORM_STD_RGB = {0.229f, 0.224f, 0.225f};

  /** It has only static methods, but PyTorch's can be constructed too. */
  public TensorImageUtils() {}

  /** The same as the next, with {@link MemoryFormat#CONTIGUOUS}. */
  public static Tensor bitmapToFloat32Tensor(
      Bitmap bitmap, float[] normMeanRGB, float[] normStdRGB) {
    return bitmapToFloat32Tensor(bitmap, normMeanRGB, normStdRGB, MemoryFormat.CONTIGUOUS);
  }

  /** Converts a whole bitmap. */
  public static Tensor bitmapToFloat32Tensor(
      Bitmap bitmap, float[] normMeanRGB, float[] normStdRGB, MemoryFormat memoryFormat) {
    return bitmapToFloat32Tensor(
        bitmap, 0, 0, bitmap.getWidth(), bitmap.getHeight(), normMeanRGB, normStdRGB, memoryFormat);
  }

  /** The same as the next, with {@link MemoryFormat#CONTIGUOUS}. */
  public static Tensor bitmapToFloat32Tensor(
      Bitmap bitmap, int x, int y, int width, int height, float[] normMeanRGB, float[] normStdRGB) {
    return bitmapToFloat32Tensor(
        bitmap, x, y, width, height, normMeanRGB, normStdRGB, MemoryFormat.CONTIGUOUS);
  }

  /** Converts an area of a bitmap. */
  public static Tensor bitmapToFloat32Tensor(
      Bitmap bitmap,
      int x,
      int y,
      int width,
      int height,
      float[] normMeanRGB,
      float[] normStdRGB,
      MemoryFormat memoryFormat) {
    float[] elements = new float[PixelWriter.elementCount(width, height)];
    bitmapToFloatBuffer(
        bitmap,
        x,
        y,
        width,
        height,
        normMeanRGB,
        normStdRGB,
        FloatBuffer.wrap(elements),
        0,
        memoryFormat);
    return Tensor.fromBlob(elements, new long[] {1, 3, height, width}, memoryFormat);
  }

  /** The same as the next, with {@link MemoryFormat#CONTIGUOUS}. */
  public static void bitmapToFloatBuffer(
      Bitmap bitmap,
      int x,
      int y,
      int width,
      int height,
      float[] normMeanRGB,
      float[] normStdRGB,
      FloatBuffer outBuffer,
      int outBufferOffset) {
    bitmapToFloatBuffer(
        bitmap,
        x,
        y,
        width,
        height,
        normMeanRGB,
        normStdRGB,
        outBuffer,
        outBufferOffset,
        MemoryFormat.CONTIGUOUS);
  }

  /** Writes an area of a bitmap. Too small a buffer throws {@link IllegalStateException}. */
  public static void bitmapToFloatBuffer(
      Bitmap bitmap,
      int x,
      int y,
      int width,
      int height,
      float[] normMeanRGB,
      float[] normStdRGB,
      FloatBuffer outBuffer,
      int outBufferOffset,
      MemoryFormat memoryFormat) {
    PixelWriter writer =
        new PixelWriter(
            width, height, normMeanRGB, normStdRGB, outBuffer, outBufferOffset, memoryFormat);
    int[] pixels = new int[width * height];
    bitmap.getPixels(pixels, 0, width, x, y, width, height);
    for (int i = 0; i < pixels.length; ++i) {
      writer.put(i, pixels[i]);
    }
  }

  /** The same as the next, with {@link MemoryFormat#CONTIGUOUS}. */
  public static Tensor imageYUV420CenterCropToFloat32Tensor(
      Image image,
      int rotateCWDegrees,
      int tensorWidth,
      int tensorHeight,
      float[] normMeanRGB,
      float[] normStdRGB) {
    return imageYUV420CenterCropToFloat32Tensor(
        image,
        rotateCWDegrees,
        tensorWidth,
        tensorHeight,
        normMeanRGB,
        normStdRGB,
        MemoryFormat.CONTIGUOUS);
  }

  /** Rotates a camera's image, crops its centre and scales that by nearest neighbours. */
  public static Tensor imageYUV420CenterCropToFloat32Tensor(
      Image image,
      int rotateCWDegrees,
      int tensorWidth,
      int tensorHeight,
      float[] normMeanRGB,
      float[] normStdRGB,
      MemoryFormat memoryFormat) {
    float[] elements = new float[PixelWriter.elementCount(tensorWidth, tensorHeight)];
    imageYUV420CenterCropToFloatBuffer(
        image,
        rotateCWDegrees,
        tensorWidth,
        tensorHeight,
        normMeanRGB,
        normStdRGB,
        FloatBuffer.wrap(elements),
        0,
        memoryFormat);
    return Tensor.fromBlob(elements, new long[] {1, 3, tensorHeight, tensorWidth}, memoryFormat);
  }

  /** The same as the next, with {@link MemoryFormat#CONTIGUOUS}. */
  public static void imageYUV420CenterCropToFloatBuffer(
      Image image,
      int rotateCWDegrees,
      int tensorWidth,
      int tensorHeight,
      float[] normMeanRGB,
      float[] normStdRGB,
      FloatBuffer outBuffer,
      int outBufferOffset) {
    imageYUV420CenterCropToFloatBuffer(
        image,
        rotateCWDegrees,
        tensorWidth,
        tensorHeight,
        normMeanRGB,
        normStdRGB,
        outBuffer,
        outBufferOffset,
        MemoryFormat.CONTIGUOUS);
  }

  /** Does so into a buffer. Too small a one throws {@link IllegalStateException}. */
  public static void imageYUV420CenterCropToFloatBuffer(
      Image image,
      int rotateCWDegrees,
      int tensorWidth,
      int tensorHeight,
      float[] normMeanRGB,
      float[] normStdRGB,
      FloatBuffer outBuffer,
      int outBufferOffset,
      MemoryFormat memoryFormat) {
    PixelWriter writer =
        new PixelWriter(
            tensorWidth,
            tensorHeight,
            normMeanRGB,
            normStdRGB,
            outBuffer,
            outBufferOffset,
            memoryFormat);
    UprightImage upright = new UprightImage(image, rotateCWDegrees);
    long cropWidth = Math.min(upright.width, (long) upright.height * tensorWidth / tensorHeight);
    long cropHeight = Math.min(upright.height, (long) upright.width * tensorHeight / tensorWidth);
    int[] columns = nearest(upright.width, cropWidth, tensorWidth);
    int index = 0;
    for (int y : nearest(upright.height, cropHeight, tensorHeight)) {
      for (int x : columns) {
        writer.put(index++, upright.rgbAt(x, y));
      }
    }
  }

  /** Returns the positions of samples that are spread over the middle part of a length. */
  private static int[] nearest(int length, long part, int count) {
    int[] positions = new int[count];
    for (int i = 0; i < count; ++i) {
      positions[i] = (int) ((length - part) / 2 + i * part / count);
    }
    return positions;
  }
}
