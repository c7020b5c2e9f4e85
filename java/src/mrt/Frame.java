package mrt;

import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * A camera frame or a bitmap, for a {@link FrameTransform} to read. {@link Frames} makes one of
 * Android's classes. Each setter returns this frame.
 */
public final class Frame {
  /** Channels are bytes, in the order of their names. Alpha is ignored. */
  public enum Format {
    /** One plane. */
    RGBA,
    /** One plane. */
    BGRA,
    /** One plane. */
    RGB,
    /** One plane. */
    GRAY,
    /** A plane of Y, and one of U and V in pairs. */
    NV12,
    /** A plane of Y, and one of V and U in pairs. */
    NV21,
    /** Planes of Y, U and V, which may overlap. */
    YUV420
  }

  /** How YUV stands for colours. */
  public enum YuvEncoding {
    /** The default, with the colours of PyTorch's TensorImageUtils. */
    BT601_VIDEO,
    /** As in JPEG. */
    BT601_FULL,
    /** As in HD video. */
    BT709_VIDEO,
    /** The same, with all 256 levels. */
    BT709_FULL
  }

  private static final int MOST_PLANES = 3;

  private final Format format;
  private final int width;
  private final int height;
  private final ByteBuffer[] planes = new ByteBuffer[MOST_PLANES];
  private final int[] rowStrides = new int[MOST_PLANES];
  private final int[] pixelStrides = new int[MOST_PLANES];
  private YuvEncoding encoding = YuvEncoding.BT601_VIDEO;
  private int degrees;
  private boolean isMirrored;

  /** The size is that of the pixels as they are stored. */
  public Frame(Format format, int width, int height) {
    this.format = Objects.requireNonNull(format);
    this.width = width;
    this.height = height;
  }

  /**
   * Takes the bytes from the position to the limit: in place if the buffer is direct, and else as a
   * copy. Strides count bytes, and 0 means no gaps.
   */
  public synchronized Frame setPlane(int index, ByteBuffer bytes, int rowStride, int pixelStride) {
    if (index < 0 || index >= MOST_PLANES || rowStride < 0 || pixelStride < 0) {
      throw new MrtException.InvalidArgument("the plane's index or a stride is out of range");
    }
    planes[index] =
        bytes.isDirect()
            ? bytes.duplicate()
            : (ByteBuffer) ByteBuffer.allocateDirect(bytes.remaining()).put(bytes.slice()).flip();
    rowStrides[index] = rowStride;
    pixelStrides[index] = pixelStride;
    return this;
  }

  /** Sets what makes it upright: a clockwise turn, and then a swap of left and right. */
  public synchronized Frame setOrientation(int degrees, boolean mirror) {
    this.degrees = degrees;
    isMirrored = mirror;
    return this;
  }

  /** Sets how YUV stands for colours. */
  public synchronized Frame setYuvEncoding(YuvEncoding encoding) {
    this.encoding = Objects.requireNonNull(encoding);
    return this;
  }

  /** Fills in a C image, which is valid while the caller holds this frame's lock. */
  synchronized void describe(long[] image) {
    CApi.mrt_image_new(format.ordinal(), width, height, image);
    CApi.mrt_image_set_orientation(image[0], degrees, isMirrored);
    CApi.mrt_image_set_yuv_encoding(image[0], encoding.ordinal());
    for (int i = 0; i < MOST_PLANES; ++i) {
      if (planes[i] != null) {
        long address = CApi.AddressOf(planes[i]) + planes[i].position();
        CApi.mrt_image_set_plane(
            image[0], i, address, planes[i].remaining(), rowStrides[i], pixelStrides[i]);
      }
    }
  }
}
