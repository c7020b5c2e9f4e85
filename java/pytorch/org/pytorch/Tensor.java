package org.pytorch;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Locale;

/**
 * An array of any rank. An array that makes one is copied. A buffer is shared, whatever its
 * position: it must be direct, have the native byte order, and have the shape's capacity.
 *
 * <p>A getter returns the elements in the order of {@link #memoryFormat}, and throws {@link
 * IllegalStateException} for another dtype.
 */
public abstract class Tensor {
  private final DType dtype;
  private final long[] shape;
  private final MemoryFormat memoryFormat;

  Tensor(DType dtype, long[] shape, MemoryFormat memoryFormat) {
    this.dtype = dtype;
    this.shape = shape.clone();
    this.memoryFormat = memoryFormat;
  }

  /** Returns the elements in the order of memory. No one may move its position. */
  abstract Buffer elements();

  /** Returns a tensor on the same memory, for one call. */
  abstract mrt.Tensor newArgument();

  /** Returns a direct buffer of the native byte order. */
  public static ByteBuffer allocateByteBuffer(int numElements) {
    return ByteBuffer.allocateDirect(numElements).order(ByteOrder.nativeOrder());
  }

  /** Returns a direct buffer of the native byte order. */
  public static IntBuffer allocateIntBuffer(int numElements) {
    return allocate(numElements, 4).asIntBuffer();
  }

  /** Returns a direct buffer of the native byte order. */
  public static FloatBuffer allocateFloatBuffer(int numElements) {
    return allocate(numElements, 4).asFloatBuffer();
  }

  /** Returns a direct buffer of the native byte order. */
  public static LongBuffer allocateLongBuffer(int numElements) {
    return allocate(numElements, 8).asLongBuffer();
  }

  /** Returns a direct buffer of the native byte order. */
  public static DoubleBuffer allocateDoubleBuffer(int numElements) {
    return allocate(numElements, 8).asDoubleBuffer();
  }

  private static ByteBuffer allocate(int count, long size) {
    check(count * size == (int) (count * size), count + " elements do not fit in a buffer");
    return allocateByteBuffer((int) (count * size));
  }

  /** Copies row-major elements of UINT8. */
  public static Tensor fromBlobUnsigned(byte[] data, long[] shape) {
    return fromBlobUnsigned(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Copies elements of UINT8. */
  public static Tensor fromBlobUnsigned(byte[] data, long[] shape, MemoryFormat memoryFormat) {
    return copy(ByteBuffer.wrap(notNull(data)), DType.UINT8, shape, memoryFormat);
  }

  /** Shares row-major elements of UINT8. */
  public static Tensor fromBlobUnsigned(ByteBuffer data, long[] shape) {
    return fromBlobUnsigned(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Shares elements of UINT8. */
  public static Tensor fromBlobUnsigned(ByteBuffer data, long[] shape, MemoryFormat memoryFormat) {
    return share(notNull(data).duplicate(), data.order(), DType.UINT8, shape, memoryFormat);
  }

  /** Copies row-major elements of INT8. */
  public static Tensor fromBlob(byte[] data, long[] shape) {
    return fromBlob(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Copies elements of INT8. */
  public static Tensor fromBlob(byte[] data, long[] shape, MemoryFormat memoryFormat) {
    return copy(ByteBuffer.wrap(notNull(data)), DType.INT8, shape, memoryFormat);
  }

  /** Shares row-major elements of INT8. */
  public static Tensor fromBlob(ByteBuffer data, long[] shape) {
    return fromBlob(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Shares elements of INT8. */
  public static Tensor fromBlob(ByteBuffer data, long[] shape, MemoryFormat memoryFormat) {
    return share(notNull(data).duplicate(), data.order(), DType.INT8, shape, memoryFormat);
  }

  /** Copies row-major elements of INT32. */
  public static Tensor fromBlob(int[] data, long[] shape) {
    return fromBlob(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Copies elements of INT32. */
  public static Tensor fromBlob(int[] data, long[] shape, MemoryFormat memoryFormat) {
    return copy(IntBuffer.wrap(notNull(data)), DType.INT32, shape, memoryFormat);
  }

  /** Shares row-major elements of INT32. */
  public static Tensor fromBlob(IntBuffer data, long[] shape) {
    return fromBlob(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Shares elements of INT32. */
  public static Tensor fromBlob(IntBuffer data, long[] shape, MemoryFormat memoryFormat) {
    return share(notNull(data).duplicate(), data.order(), DType.INT32, shape, memoryFormat);
  }

  /** Copies row-major elements of FLOAT32. */
  public static Tensor fromBlob(float[] data, long[] shape) {
    return fromBlob(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Copies elements of FLOAT32. */
  public static Tensor fromBlob(float[] data, long[] shape, MemoryFormat memoryFormat) {
    return copy(FloatBuffer.wrap(notNull(data)), DType.FLOAT32, shape, memoryFormat);
  }

  /** Shares row-major elements of FLOAT32. */
  public static Tensor fromBlob(FloatBuffer data, long[] shape) {
    return fromBlob(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Shares elements of FLOAT32. */
  public static Tensor fromBlob(FloatBuffer data, long[] shape, MemoryFormat memoryFormat) {
    return share(notNull(data).duplicate(), data.order(), DType.FLOAT32, shape, memoryFormat);
  }

  /** Copies row-major elements of INT64. */
  public static Tensor fromBlob(long[] data, long[] shape) {
    return fromBlob(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Copies elements of INT64. */
  public static Tensor fromBlob(long[] data, long[] shape, MemoryFormat memoryFormat) {
    return copy(LongBuffer.wrap(notNull(data)), DType.INT64, shape, memoryFormat);
  }

  /** Shares row-major elements of INT64. */
  public static Tensor fromBlob(LongBuffer data, long[] shape) {
    return fromBlob(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Shares elements of INT64. */
  public static Tensor fromBlob(LongBuffer data, long[] shape, MemoryFormat memoryFormat) {
    return share(notNull(data).duplicate(), data.order(), DType.INT64, shape, memoryFormat);
  }

  /** Copies row-major elements of FLOAT64. */
  public static Tensor fromBlob(double[] data, long[] shape) {
    return fromBlob(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Copies elements of FLOAT64. */
  public static Tensor fromBlob(double[] data, long[] shape, MemoryFormat memoryFormat) {
    return copy(DoubleBuffer.wrap(notNull(data)), DType.FLOAT64, shape, memoryFormat);
  }

  /** Shares row-major elements of FLOAT64. */
  public static Tensor fromBlob(DoubleBuffer data, long[] shape) {
    return fromBlob(data, shape, MemoryFormat.CONTIGUOUS);
  }

  /** Shares elements of FLOAT64. */
  public static Tensor fromBlob(DoubleBuffer data, long[] shape, MemoryFormat memoryFormat) {
    return share(notNull(data).duplicate(), data.order(), DType.FLOAT64, shape, memoryFormat);
  }

  private static Tensor share(
      Buffer duplicate, ByteOrder order, DType dtype, long[] shape, MemoryFormat format) {
    checkShape(duplicate.capacity(), shape, format);
    check(duplicate.isDirect(), "the buffer must be direct");
    check(order == ByteOrder.nativeOrder(), "the buffer must have ByteOrder.nativeOrder()");
    return new BufferTensor(duplicate.clear(), dtype, shape, format);
  }

  private static Tensor copy(Buffer wrapped, DType dtype, long[] shape, MemoryFormat format) {
    checkShape(wrapped.capacity(), shape, format);
    return new BufferTensor(BufferTensor.direct(wrapped), dtype, shape, format);
  }

  private static void checkShape(int count, long[] shape, MemoryFormat format) {
    if (numel(shape) != count) {
      throw new IllegalArgumentException(
          "the shape " + Arrays.toString(shape) + " does not fit " + count + " elements");
    }
    notNull(format).stridesOf(shape);
  }

  private static <T> T notNull(T argument) {
    check(argument != null, "the data, the shape and the memory format must not be null");
    return argument;
  }

  private static void check(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }

  /** Returns the product of the sizes. */
  public static long numel(long[] shape) {
    long count = 1;
    for (long size : notNull(shape)) {
      check(size >= 0, "a size must not be negative");
      check(size == 0 || count <= Long.MAX_VALUE / size, "the shape has too many elements");
      count *= size;
    }
    return count;
  }

  /** Returns the number of elements. */
  public long numel() {
    return numel(shape);
  }

  /** Returns the size of each dimension. */
  public long[] shape() {
    return shape.clone();
  }

  /** Returns the type of the elements. */
  public DType dtype() {
    return dtype;
  }

  /** Returns the order of the elements. */
  public MemoryFormat memoryFormat() {
    return memoryFormat;
  }

  /** Returns a copy of elements of UINT8. */
  public byte[] getDataAsUnsignedByteArray() {
    return bytes(DType.UINT8);
  }

  /** Returns a copy of elements of INT8. */
  public byte[] getDataAsByteArray() {
    return bytes(DType.INT8);
  }

  /** Returns a copy of elements of INT32. */
  public int[] getDataAsIntArray() {
    IntBuffer elements = ((IntBuffer) elements(DType.INT32)).duplicate();
    int[] data = new int[elements.capacity()];
    elements.get(data);
    return data;
  }

  /** Returns a copy of elements of FLOAT32. */
  public float[] getDataAsFloatArray() {
    FloatBuffer elements = ((FloatBuffer) elements(DType.FLOAT32)).duplicate();
    float[] data = new float[elements.capacity()];
    elements.get(data);
    return data;
  }

  /** Returns a copy of elements of INT64. */
  public long[] getDataAsLongArray() {
    LongBuffer elements = ((LongBuffer) elements(DType.INT64)).duplicate();
    long[] data = new long[elements.capacity()];
    elements.get(data);
    return data;
  }

  /** Returns a copy of elements of FLOAT64. */
  public double[] getDataAsDoubleArray() {
    DoubleBuffer elements = ((DoubleBuffer) elements(DType.FLOAT64)).duplicate();
    double[] data = new double[elements.capacity()];
    elements.get(data);
    return data;
  }

  private byte[] bytes(DType expected) {
    ByteBuffer elements = ((ByteBuffer) elements(expected)).duplicate();
    byte[] data = new byte[elements.capacity()];
    elements.get(data);
    return data;
  }

  private Buffer elements(DType expected) {
    if (dtype != expected) {
      throw new IllegalStateException(this + " cannot return its data as " + expected);
    }
    return elements();
  }

  @Override
  public String toString() {
    String type = dtype.name().toLowerCase(Locale.ROOT);
    return "Tensor(" + Arrays.toString(shape) + ", dtype=torch." + type + ")";
  }
}
