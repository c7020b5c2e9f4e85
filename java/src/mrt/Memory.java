package mrt;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads the memory that mrt lends. */
final class Memory {
  /** Before Android 8.1, a buffer could be collected while a slice of it lived. */
  private static final boolean SLICES_KEEP_THEIR_BUFFER = androidVersion() >= 27;

  private Memory() {}

  static int arrayLength(long count) {
    if (count > Integer.MAX_VALUE) {
      throw new MrtException.LimitExceeded(count + " elements do not fit in an array or a buffer");
    }
    return (int) count;
  }

  static byte[] bytes(long address, long count) {
    byte[] bytes = new byte[arrayLength(count)];
    CApi.CopyToArray(address, bytes, count);
    return bytes;
  }

  static long[] longs(long address, long count) {
    long[] longs = new long[arrayLength(count)];
    CApi.CopyToArray(address, longs, 8 * count);
    return longs;
  }

  static double[] doubles(long address, long count) {
    double[] doubles = new double[arrayLength(count)];
    CApi.CopyToArray(address, doubles, 8 * count);
    return doubles;
  }

  /** A read-only buffer of a tensor's bytes, which stays valid whatever becomes of the tensor. */
  static ByteBuffer bufferOf(long tensor) {
    long[] address = {0};
    long[] size = {0};
    CApi.mrt_tensor_data(tensor, address, size);
    int length = arrayLength(size[0]);
    ByteBuffer buffer;
    if (SLICES_KEEP_THEIR_BUFFER && length > 0) {
      buffer = (ByteBuffer) CApi.BufferAt(address[0], length);
      long[] share = {0};
      CApi.mrt_value_share(tensor, share);
      Resource.track(buffer, Resource.Type.TENSOR, share[0], length);
    } else {
      buffer = ByteBuffer.allocateDirect(length);
      CApi.CopyMemory(address[0], CApi.AddressOf(buffer), length);
    }
    return buffer.asReadOnlyBuffer().order(ByteOrder.nativeOrder());
  }

  private static int androidVersion() {
    try {
      return Class.forName("android.os.Build$VERSION").getField("SDK_INT").getInt(null);
    } catch (ReflectiveOperationException notAndroid) {
      return Integer.MAX_VALUE;
    }
  }
}
