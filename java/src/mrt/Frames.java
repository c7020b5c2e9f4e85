package mrt;

import android.graphics.Bitmap;
import android.graphics.ImageFormat;
import android.media.Image;
import java.nio.ByteBuffer;

/** Makes frames of Android's pictures. */
public final class Frames {
  private Frames() {}

  /** Reads a camera's YUV_420_888 image in place. It must stay open while the frame is used. */
  public static Frame of(Image image) {
    if (image.getFormat() != ImageFormat.YUV_420_888) {
      throw new MrtException.InvalidArgument("format " + image.getFormat() + " is not YUV_420_888");
    }
    Frame frame = new Frame(Frame.Format.YUV420, image.getWidth(), image.getHeight());
    int index = 0;
    for (Image.Plane plane : image.getPlanes()) {
      // An app that has read the plane has moved its position.
      ByteBuffer bytes = (ByteBuffer) plane.getBuffer().duplicate().rewind();
      frame.setPlane(index++, bytes, plane.getRowStride(), plane.getPixelStride());
    }
    return frame;
  }

  /** Copies a bitmap's pixels. */
  public static Frame of(Bitmap bitmap) {
    return of(bitmap, ByteBuffer.allocateDirect(0));
  }

  /** Copies a bitmap's pixels into a direct buffer that is reused, if that is large enough. */
  public static Frame of(Bitmap bitmap, ByteBuffer scratch) {
    Bitmap rgba =
        bitmap.getConfig() == Bitmap.Config.ARGB_8888
            ? bitmap
            : bitmap.copy(Bitmap.Config.ARGB_8888, false);
    int size = rgba.getByteCount();
    ByteBuffer pixels = scratch.capacity() >= size ? scratch : ByteBuffer.allocateDirect(size);
    rgba.copyPixelsToBuffer(pixels.clear());
    return new Frame(Frame.Format.RGBA, rgba.getWidth(), rgba.getHeight())
        .setPlane(0, (ByteBuffer) pixels.flip(), rgba.getRowBytes(), 0);
  }
}
