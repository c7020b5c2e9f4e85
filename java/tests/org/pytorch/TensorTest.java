package org.pytorch;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import org.junit.Test;

public class TensorTest {
  private static final long[] ONE = {1};

  @Test
  public void holdsEachDTypeInAnArrayOrABuffer() {
    byte[] bytes = {-2};
    ByteBuffer buffer = Tensor.allocateByteBuffer(1).put(bytes);
    assertArrayEquals(bytes, Tensor.fromBlob(bytes, ONE).getDataAsByteArray());
    assertArrayEquals(bytes, Tensor.fromBlob(buffer, ONE).getDataAsByteArray());
    assertArrayEquals(bytes, Tensor.fromBlobUnsigned(bytes, ONE).getDataAsUnsignedByteArray());
    assertArrayEquals(bytes, Tensor.fromBlobUnsigned(buffer, ONE).getDataAsUnsignedByteArray());
    assertEquals(3, Tensor.fromBlob(new int[] {3}, ONE).getDataAsIntArray()[0]);
    assertEquals(
        3, Tensor.fromBlob(Tensor.allocateIntBuffer(1).put(3), ONE).getDataAsIntArray()[0]);
    Tensor longs = Tensor.fromBlob(Tensor.allocateLongBuffer(1).put(4), ONE);
    assertEquals(4, longs.getDataAsLongArray()[0]);
    assertEquals(0.1, Tensor.fromBlob(new double[] {0.1}, ONE).getDataAsDoubleArray()[0], 0);
    Tensor doubles = Tensor.fromBlob(Tensor.allocateDoubleBuffer(1).put(0.1), new long[0]);
    assertEquals(0.1, doubles.getDataAsDoubleArray()[0], 0);
    assertEquals(DType.FLOAT64, doubles.dtype());
  }

  @Test
  public void describesItself() {
    Tensor tensor = Tensor.fromBlob(new float[3], new long[] {1, 3});
    tensor.shape()[0] = 5;
    assertEquals("Tensor([1, 3], dtype=torch.float32)", tensor.toString());
    assertEquals(1L << 40, Tensor.numel(new long[] {1 << 20, 1 << 20}));
    assertThrows(IllegalStateException.class, tensor::getDataAsIntArray);
    assertThrows(
        IllegalStateException.class, Tensor.fromBlob(new byte[1], ONE)::getDataAsUnsignedByteArray);
  }

  @Test
  public void refusesWhatDoesNotFit() {
    Class<IllegalArgumentException> refusal = IllegalArgumentException.class;
    assertThrows(refusal, () -> Tensor.fromBlob(new float[2], ONE));
    assertThrows(refusal, () -> Tensor.fromBlob(new float[1], new long[] {-1, -1}));
    assertThrows(refusal, () -> Tensor.fromBlob(new float[0], new long[] {1L << 32, 1L << 32}));
    assertThrows(refusal, () -> Tensor.fromBlob((float[]) null, ONE));
    assertThrows(refusal, () -> Tensor.fromBlob(new float[1], null));
    assertThrows(refusal, () -> Tensor.fromBlob(new float[1], ONE, MemoryFormat.CHANNELS_LAST));
    assertThrows(refusal, () -> Tensor.fromBlob(FloatBuffer.allocate(1), ONE));
    assertThrows(refusal, () -> Tensor.fromBlob(ByteBuffer.allocateDirect(4).asFloatBuffer(), ONE));
    assertThrows(refusal, () -> Tensor.fromBlob(Tensor.allocateFloatBuffer(2), ONE));
    assertThrows(refusal, () -> Tensor.allocateDoubleBuffer(1 << 29));
  }
}
