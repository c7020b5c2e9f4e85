package mrt;

import static mrt.Testing.assertFails;
import static mrt.Testing.assertFloats;
import static mrt.Testing.direct;
import static mrt.Testing.isCollected;
import static mrt.Testing.vector;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Test;
import org.junit.function.ThrowingRunnable;

public class TensorTest {
  private final Session session = Testing.start("bindings.ptl");

  private Tensor echo(Tensor tensor) {
    return session.call("echo", tensor).asTensor();
  }

  private static void assertRefused(String text, ThrowingRunnable action) {
    assertFails(MrtException.InvalidArgument.class, text, action);
  }

  @Test
  public void arraysOfEveryTypeSurviveACall() {
    long[] longs = {Long.MIN_VALUE, 1};
    assertArrayEquals(longs, echo(Tensor.of(longs, 2)).toLongArray());
    int[] ints = {Integer.MAX_VALUE, -1};
    assertArrayEquals(ints, echo(Tensor.of(ints, 1, 2)).toIntArray());
    assertArrayEquals(new short[] {-7}, echo(Tensor.of(new short[] {-7})).toShortArray());
    assertArrayEquals(new double[] {0.1}, echo(Tensor.of(new double[] {0.1})).toDoubleArray(), 0);
    boolean[] flags = {true, false};
    assertArrayEquals(flags, echo(Tensor.of(flags, 2)).toBooleanArray());
    byte[] bytes = {-1};
    assertArrayEquals(bytes, echo(Tensor.ofUnsigned(bytes)).toByteArray());
    assertFloats(echo(Tensor.ofUnsigned(bytes)), 255);
    assertFloats(echo(Tensor.of(bytes)), -1);
    assertEquals("FLOAT32[0, 3]", echo(Tensor.of(new float[0], 0, 3)).toString());
    assertEquals(0, echo(Tensor.wrap(direct(0), DType.INT32, 0)).buffer().capacity());
  }

  @Test
  public void hasBoolAndBothHalfTypes() {
    Value results = session.call("narrow_types", vector(-1, 0, 1, 1.5f));
    assertEquals("TUPLE[BOOL[4], FLOAT16[4], BFLOAT16[4]]", results.toString());
    assertFloats(results.get(0), 0, 0, 1, 1);
    assertFloats(results.get(1), -1, 0, 1, 1.5f);
    assertEquals(0x3e00, results.get(1).asTensor().buffer().getShort(6));
    assertEquals(0x3fc0, results.get(2).asTensor().buffer().getShort(6));

    ByteBuffer bits = direct(2).putShort(0, (short) 0x3e00);
    assertFloats(echo(Tensor.wrap(bits.asShortBuffer(), DType.FLOAT16, 1)), 1.5f);
    assertFloats(echo(Tensor.wrap(bits, DType.BOOL, 2)), 0, 1);
    assertFloats(Tensor.wrap(bits, DType.BOOL, 2), 0, 1);
    assertEquals(DType.BFLOAT16, echo(vector(1).to(DType.BFLOAT16)).dtype());
  }

  @Test
  public void quantizes() {
    Tensor integers = Tensor.of(new byte[] {3, 5}, 2);
    Tensor tensor = echo(integers.quantized(new double[] {0.5, 2}, new double[] {1, -1}, 0));
    assertEquals(DType.QINT8, tensor.dtype());
    assertFloats(tensor, 1, 12);
    assertArrayEquals(new double[] {0.5, 2}, tensor.quantization().scales(), 0);
    assertArrayEquals(new double[] {1, -1}, tensor.quantization().zeroPoints(), 0);
    assertEquals(0, tensor.quantization().axis());
    assertRefused("zero point", () -> integers.quantized(new double[2], new double[1], 0));
    assertThrows(MrtException.class, integers::quantization);
  }

  @Test
  public void sharesABufferFromItsPosition() {
    FloatBuffer buffer = direct(12).asFloatBuffer().put(9);
    Tensor tensor = Tensor.wrap(buffer, DType.FLOAT32, 2);
    buffer.put(1).put(2);
    assertFloats(session.call("scribble", tensor), 2, 3);
    assertEquals(3, buffer.get(2), 0);
    assertEquals("FLOAT32[2]", echo(tensor).toString());
  }

  @Test
  public void aModelCannotWriteToAReadOnlyMapping() throws Exception {
    Path path = Files.write(Files.createTempFile("mapped", null), new byte[] {1, 2});
    try (FileChannel file = FileChannel.open(path)) {
      ByteBuffer mapped = file.map(FileChannel.MapMode.READ_ONLY, 0, 2);
      assertFloats(session.call("scribble", Tensor.wrap(mapped, DType.UINT8, 2)), 2, 3);
    }
  }

  @Test
  public void aBufferLivesWhileTheModelKeepsIt() throws InterruptedException {
    ByteBuffer buffer = direct(4).putFloat(0, 7);
    try (Tensor tensor = Tensor.wrap(buffer, DType.FLOAT32, 1)) {
      session.call("swap", tensor);
    }
    WeakReference<ByteBuffer> watch = new WeakReference<>(buffer);
    buffer = null;
    assertFalse(isCollected(watch));
    assertFloats(session.call("swap", vector()), 7);
    assertTrue(isCollected(watch));
  }

  @Test
  public void aSliceOfItsBufferOutlivesATensor() throws InterruptedException {
    float[] elements = new float[1 << 24]; // So large that freeing it unmaps it.
    elements[5] = 7;
    Tensor tensor = vector(elements);
    FloatBuffer slice = tensor.buffer().asFloatBuffer().slice();
    tensor.close();
    assertFalse(isCollected(new WeakReference<>(slice)));
    assertEquals(7, slice.get(5), 0);
  }

  @Test
  public void resultsAreRowMajorUnlessAskedOtherwise() {
    float[] planar = {0, 1, 2, 3, 4, 5};
    Tensor picture = Tensor.of(planar, 1, 3, 1, 2);
    assertEquals(1, session.call("channels_last", picture).asTensor().buffer().getFloat(4), 0);
    session.setKeepStrides(true);
    Tensor strided = session.call("channels_last", picture).asTensor();
    assertEquals(2, strided.buffer().getFloat(4), 0);
    assertEquals(1, strided.strides()[1]);
    assertFloats(strided, planar);
    assertFloats(picture.view(new long[] {2, 3}, new long[] {1, 2}), 0, 2, 4, 1, 3, 5);
  }

  @Test
  public void refusesWhatDoesNotFit() {
    assertRefused("[2, 2]", () -> Tensor.of(new float[3], 2, 2));
    assertRefused("0 elements", () -> Tensor.of(new float[0], 1L << 32, 1L << 32));
    assertThrows(MrtException.class, () -> Tensor.of(new float[1], -1, -1));
    assertRefused("direct", () -> Tensor.wrap(FloatBuffer.allocate(1), DType.FLOAT32, 1));
    assertRefused("dtype", () -> Tensor.wrap(direct(4).asIntBuffer(), DType.FLOAT32, 1));
    assertRefused("[2]", () -> Tensor.wrap(direct(7), DType.FLOAT32, 2));
    ByteBuffer swapped = direct(4).order(ByteOrder.BIG_ENDIAN);
    assertRefused("nativeOrder", () -> Tensor.wrap(swapped, DType.FLOAT32, 1));
    ByteBuffer odd = direct(5).put((byte) 0);
    assertRefused("aligned", () -> Tensor.wrap(odd, DType.FLOAT32, 1));
    assertRefused("storage", () -> vector(1).view(new long[] {1000}, new long[] {1}));
    assertRefused("stride", () -> vector(1).view(new long[] {1}, new long[0]));
  }
}
