package mrt;

import static mrt.Testing.assertFails;
import static mrt.Testing.assertFloats;
import static org.junit.Assert.assertArrayEquals;

import android.graphics.Bitmap;
import android.graphics.ImageFormat;
import android.media.Image;
import java.nio.ByteBuffer;
import org.junit.Test;

public class FrameTest {
  private static final Bitmap RED_BESIDE_BLUE =
      Bitmap.createBitmap(new int[] {0xffff0000, 0xff0000ff}, 2, 1, Bitmap.Config.ARGB_8888);

  private static Image.Plane plane(int rowStride, int... levels) {
    ByteBuffer bytes = ByteBuffer.allocateDirect(levels.length);
    for (int level : levels) {
      bytes.put((byte) level);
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
        return 1;
      }
    };
  }

  @Test
  public void aBitmapIsTurnedAndPadded() {
    Frame frame = Frames.of(RED_BESIDE_BLUE).setOrientation(90, false);
    FrameTransform transform =
        new FrameTransform()
            .setFit(FrameTransform.Fit.LETTERBOX)
            .setPadding(0xff010203)
            .setChannels(false, true);
    assertArrayEquals(
        new int[] {1, 2, 3, 255, 0, 0, 1, 2, 3, 1, 2, 3, 0, 0, 255, 1, 2, 3},
        transform.apply(frame, Tensor.zeros(DType.UINT8, 2, 3, 3)).toIntArray());
    assertArrayEquals(new long[] {1, 0, 1, 2}, transform.placement(frame, 3, 2));
  }

  @Test
  public void aRegionIsNormalisedIntoATensorThatIsReused() {
    Tensor tensor = Tensor.zeros(DType.FLOAT32, 1, 3, 1, 1);
    Frame frame = Frames.of(RED_BESIDE_BLUE, ByteBuffer.allocateDirect(100));
    FrameTransform transform =
        new FrameTransform().setNormalization(new float[] {0.5f}, new float[] {0.5f});
    transform.setRegion(0, 0, 1, 1).apply(frame, tensor);
    assertArrayEquals(new float[] {1, -1, -1}, tensor.toFloatArray(), 1e-6f);
    transform.setRegion(1, 0, 1, 1).apply(frame, tensor);
    assertArrayEquals(new float[] {-1, -1, 1}, tensor.toFloatArray(), 1e-6f);
  }

  @Test
  public void aCamerasImageIsReadByItsStrides() {
    Image image =
        new Image() {
          @Override
          public int getFormat() {
            return ImageFormat.YUV_420_888;
          }

          @Override
          public int getWidth() {
            return 2;
          }

          @Override
          public int getHeight() {
            return 2;
          }

          @Override
          public Plane[] getPlanes() {
            return new Plane[] {plane(3, 10, 20, 99, 30, 40), plane(1, 128), plane(1, 128)};
          }
        };
    Frame frame = Frames.of(image).setYuvEncoding(Frame.YuvEncoding.BT601_FULL);
    Tensor grey = Tensor.zeros(DType.UINT8, 1, 2, 2);
    assertFloats(new FrameTransform().apply(frame, grey), 10, 20, 30, 40);

    frame.setPlane(0, ByteBuffer.wrap(new byte[3]), 2, 1);
    assertFails(
        MrtException.InvalidArgument.class, "plane", () -> new FrameTransform().apply(frame, grey));
  }
}
