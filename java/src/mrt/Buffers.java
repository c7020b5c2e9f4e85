package mrt;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** What the kinds of buffer have in common, but {@link Buffer} does not offer. */
final class Buffers {
  private Buffers() {}

  /** Returns the bytes in an element, having checked that the buffer can hold the dtype. */
  static int checkedElementSize(Buffer buffer, DType dtype) {
    if (buffer instanceof ByteBuffer) {
      return check(1, dtype.size() == 1 ? null : ((ByteBuffer) buffer).order(), true);
    } else if (buffer instanceof ShortBuffer) {
      return check(2, ((ShortBuffer) buffer).order(), dtype.size() == 2);
    } else if (buffer instanceof IntBuffer) {
      return check(4, ((IntBuffer) buffer).order(), dtype == DType.INT32);
    } else if (buffer instanceof LongBuffer) {
      return check(8, ((LongBuffer) buffer).order(), dtype == DType.INT64);
    } else if (buffer instanceof FloatBuffer) {
      boolean fits = dtype == DType.FLOAT32 || dtype == DType.COMPLEX64;
      return check(4, ((FloatBuffer) buffer).order(), fits);
    } else if (buffer instanceof DoubleBuffer) {
      boolean fits = dtype == DType.FLOAT64 || dtype == DType.COMPLEX128;
      return check(8, ((DoubleBuffer) buffer).order(), fits);
    }
    return check(0, null, false);
  }

  private static int check(int size, ByteOrder order, boolean fits) {
    if (!fits) {
      throw new MrtException.InvalidArgument("the buffer's elements are not of the dtype");
    }
    if (order != null && order != ByteOrder.nativeOrder()) {
      throw new MrtException.InvalidArgument("the buffer must have ByteOrder.nativeOrder()");
    }
    return size;
  }
}
