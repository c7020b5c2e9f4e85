package org.pytorch.torchvision;

import android.graphics.ImageFormat;
import android.media.Image;
import java.nio.ByteBuffer;

/** A camera's YUV image, as it looks in RGB once it is turned upright. */
final class UprightImage {
  final int width;
  final int height;
  private final int degrees;
  private final Plane luma;
  private final Plane blue;
  private final Plane red;

  /** Image.Plane's getters check the image's state each time, which is too slow for each pixel. */
  private static final class Plane {
    private final ByteBuffer bytes;
    private final int rowStride;
    private final int pixelStride;

    Plane(Image.Plane plane) {
      bytes = plane.getBuffer();
      rowStride = plane.getRowStride();
      pixelStride = plane.getPixelStride();
    }

    int at(int x, int y) {
      return bytes.get(y * rowStride + x * pixelStride) & 255;
    }
  }

  UprightImage(Image image, int clockwiseDegrees) {
    if (image.getFormat() != ImageFormat.YUV_420_888) {
      throw new IllegalArgumentException("format " + image.getFormat() + " is not YUV_420_888");
    }
    degrees = clockwiseDegrees;
    if (degrees < 0 || degrees > 270 || degrees % 90 != 0) {
      throw new IllegalArgumentException("rotateCWDegrees must be 0, 90, 180 or 270");
    }
    width = degrees % 180 == 0 ? image.getWidth() : image.getHeight();
    height = degrees % 180 == 0 ? image.getHeight() : image.getWidth();
    Image.Plane[] planes = image.getPlanes();
    luma = new Plane(planes[0]);
    blue = new Plane(planes[1]);
    red = new Plane(planes[2]);
  }

  int rgbAt(int x, int y) {
    switch (degrees) {
      case 90:
        return storedRgbAt(y, width - 1 - x);
      case 180:
        return storedRgbAt(width - 1 - x, height - 1 - y);
      case 270:
        return storedRgbAt(height - 1 - y, x);
      default:
        return storedRgbAt(x, y);
    }
  }

  /** BT.601 in its limited range, with the coefficients in 1024ths that PyTorch Mobile has. */
  private int storedRgbAt(int x, int y) {
    int grey = 1192 * Math.max(luma.at(x, y) - 16, 0);
    int u = blue.at(x / 2, y / 2) - 128;
    int v = red.at(x / 2, y / 2) - 128;
    return level(grey + 1634 * v) << 16
        | level(grey - 400 * u - 832 * v) << 8
        | level(grey + 2066 * u);
  }

  private static int level(int fixedPoint) {
    return Math.max(0, Math.min(fixedPoint >> 10, 255));
  }
}
