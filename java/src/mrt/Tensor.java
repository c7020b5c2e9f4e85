package mrt;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * An array of any rank in native memory. Its dtype and shape never change, but a model that writes
 * to its argument changes the elements.
 *
 * <p>For FLOAT16 and BFLOAT16, convert with {@link #to}, or {@link #wrap} the bits.
 */
public final class Tensor extends Value {
  private final Handle handle;
  private final long[] shape;
  private final long[] strides;
  private final DType dtype;

  /** Whether these are the bytes of a buffer, which need not be 0 or 1, standing for bools. */
  private final boolean isLooseBool;

  Tensor(long tensor) {
    this(tensor, false);
  }

  /** Takes over the C handle. */
  private Tensor(long tensor, boolean isLooseBool) {
    super(Kind.TENSOR, null);
    long[] number = {0};
    long[] first = {0};
    long[] second = {0};
    CApi.mrt_tensor_shape(tensor, number, first, second);
    shape = Memory.longs(first[0], number[0]);
    strides = Memory.longs(second[0], number[0]);
    CApi.mrt_tensor_dtype(tensor, number);
    dtype = isLooseBool ? DType.BOOL : DType.of(number[0]);
    this.isLooseBool = isLooseBool;
    CApi.mrt_tensor_data(tensor, first, number);
    handle = new Handle(Resource.Type.TENSOR, tensor, number[0]);
  }

  /** Copies row-major elements into a tensor of FLOAT32. */
  public static Tensor of(float[] elements, long... shape) {
    return copyOf(elements, elements.length, DType.FLOAT32, shape);
  }

  /** Copies row-major elements into a tensor of FLOAT64. */
  public static Tensor of(double[] elements, long... shape) {
    return copyOf(elements, elements.length, DType.FLOAT64, shape);
  }

  /** Copies row-major elements into a tensor of INT64. */
  public static Tensor of(long[] elements, long... shape) {
    return copyOf(elements, elements.length, DType.INT64, shape);
  }

  /** Copies row-major elements into a tensor of INT32. */
  public static Tensor of(int[] elements, long... shape) {
    return copyOf(elements, elements.length, DType.INT32, shape);
  }

  /** Copies row-major elements into a tensor of INT16. */
  public static Tensor of(short[] elements, long... shape) {
    return copyOf(elements, elements.length, DType.INT16, shape);
  }

  /** Copies row-major elements into a tensor of INT8. */
  public static Tensor of(byte[] elements, long... shape) {
    return copyOf(elements, elements.length, DType.INT8, shape);
  }

  /** Copies row-major elements into a tensor of BOOL. */
  public static Tensor of(boolean[] elements, long... shape) {
    return copyOf(elements, elements.length, DType.BOOL, shape);
  }

  /** Copies row-major elements into a tensor of UINT8. */
  public static Tensor ofUnsigned(byte[] elements, long... shape) {
    return copyOf(elements, elements.length, DType.UINT8, shape);
  }

  /** Makes a row-major tensor of zeros, such as one for {@link FrameTransform} to fill. */
  public static Tensor zeros(DType dtype, long... shape) {
    long[] tensor = {0};
    CApi.mrt_tensor_new(dtype.number, shape, shape.length, 0, 0, tensor);
    return new Tensor(tensor[0]);
  }

  private static Tensor copyOf(Object array, int length, DType dtype, long[] shape) {
    long size = (long) length * dtype.size();
    long[] tensor = {0};
    CApi.mrt_tensor_new(dtype.number, checked(shape, length), shape.length, 0, 0, tensor);
    long[] address = {0};
    CApi.mrt_tensor_mutable_data(tensor[0], address, null);
    CApi.CopyFromArray(array, address[0], size);
    return new Tensor(tensor[0]);
  }

  /**
   * Uses a direct buffer's row-major elements, from its position to its limit, without a copy. The
   * tensor keeps the buffer alive, and you may refill the buffer between calls.
   *
   * <p>The buffer has the native byte order. A ByteBuffer may hold any dtype that is not quantized,
   * and a ShortBuffer any of 16 bits. A read-only buffer is copied, since a model may write.
   */
  public static Tensor wrap(Buffer buffer, DType dtype, long... shape) {
    if (!buffer.isDirect()) {
      throw new MrtException.InvalidArgument("the buffer must be direct");
    }
    long unit = Buffers.checkedElementSize(buffer, dtype);
    int position = buffer.position();
    long size = unit * (buffer.limit() - position);
    long[] sizes = checked(shape, (double) size / dtype.size());
    long address = CApi.AddressOf(buffer) + unit * position;
    int stored = (dtype == DType.BOOL ? DType.UINT8 : dtype).number;
    long[] made = {0};
    CApi.mrt_tensor_borrow(
        stored, sizes, null, sizes.length, address, size, CApi.Unpinner(), CApi.Pin(buffer), made);
    Tensor tensor = new Tensor(made[0], dtype == DType.BOOL);
    if (!buffer.isReadOnly()) {
      return tensor;
    }
    try {
      return tensor.to(dtype);
    } finally {
      tensor.close();
    }
  }

  /** Returns a copy of the shape, which no other thread can change after the check. */
  private static long[] checked(long[] shape, double count) {
    long[] sizes = shape.clone();
    double product = 1; // It cannot wrap around.
    for (long size : sizes) {
      product *= size;
    }
    if (product != count) {
      throw new MrtException.InvalidArgument(
          "the shape " + Arrays.toString(sizes) + " does not fit " + (long) count + " elements");
    }
    return sizes;
  }

  /** Returns the type of the elements. */
  public DType dtype() {
    return dtype;
  }

  /** Returns the size of each dimension. */
  public long[] shape() {
    return shape.clone();
  }

  /** Returns the step of each dimension, in elements. */
  public long[] strides() {
    return strides.clone();
  }

  /** Returns the product of the sizes. */
  public long elementCount() {
    long count = 1;
    for (long size : shape) {
      count *= size;
    }
    return count;
  }

  /** Returns another tensor on the same memory, such as one that reads it as channels-last. */
  public Tensor view(long[] shape, long[] strides) {
    if (shape.length != strides.length) {
      throw new MrtException.InvalidArgument("each dimension needs one size and one stride");
    }
    return new Tensor(newView(shape, strides), isLooseBool);
  }

  /** Returns a row-major copy in another dtype. Quantized elements are dequantized. */
  public Tensor to(DType dtype) {
    return new Tensor(newCopy(dtype));
  }

  /**
   * Returns a quantized view of a tensor of UINT8, INT8 or INT32, whose elements then stand for
   * {@code (element - zero point) * scale}. The axis is -1 for one scale, or else has one for each
   * index.
   */
  public Tensor quantized(double[] scales, double[] zeroPoints, int axis) {
    if (scales.length != zeroPoints.length) {
      throw new MrtException.InvalidArgument("each scale needs one zero point");
    }
    long view = newView();
    try {
      long[] tensor = {0};
      CApi.mrt_tensor_new_quantized(view, scales, zeroPoints, scales.length, axis, tensor);
      return new Tensor(tensor[0]);
    } finally {
      CApi.mrt_value_release(view);
    }
  }

  /** Returns how the elements of a quantized tensor stand for real numbers. */
  public Quantization quantization() {
    long tensor = handle.acquire();
    try {
      return new Quantization(tensor);
    } finally {
      handle.release();
    }
  }

  /** Returns the elements in row-major order, converted to FLOAT32. */
  public float[] toFloatArray() {
    return copyInto(new float[Memory.arrayLength(elementCount())], DType.FLOAT32);
  }

  /** Returns the elements in row-major order, converted to FLOAT64. */
  public double[] toDoubleArray() {
    return copyInto(new double[Memory.arrayLength(elementCount())], DType.FLOAT64);
  }

  /** Returns the elements in row-major order, converted to INT64. */
  public long[] toLongArray() {
    return copyInto(new long[Memory.arrayLength(elementCount())], DType.INT64);
  }

  /** Returns the elements in row-major order, converted to INT32. */
  public int[] toIntArray() {
    return copyInto(new int[Memory.arrayLength(elementCount())], DType.INT32);
  }

  /** Returns the elements in row-major order, converted to INT16. */
  public short[] toShortArray() {
    return copyInto(new short[Memory.arrayLength(elementCount())], DType.INT16);
  }

  /** Returns the elements in row-major order, converted to BOOL. */
  public boolean[] toBooleanArray() {
    return copyInto(new boolean[Memory.arrayLength(elementCount())], DType.BOOL);
  }

  /** Returns the elements in row-major order, converted to INT8 unless they are UINT8. */
  public byte[] toByteArray() {
    DType wanted = dtype == DType.UINT8 ? dtype : DType.INT8;
    return copyInto(new byte[Memory.arrayLength(elementCount())], wanted);
  }

  private <T> T copyInto(T array, DType wanted) {
    if (wanted != dtype || isLooseBool || !isRowMajor()) {
      try (Tensor copy = to(wanted)) {
        return copy.copyInto(array, wanted);
      }
    }
    long tensor = handle.acquire();
    try {
      long[] address = {0};
      CApi.mrt_tensor_data(tensor, address, null);
      CApi.CopyToArray(address[0], array, elementCount() * wanted.size());
      return array;
    } finally {
      handle.release();
    }
  }

  private boolean isRowMajor() {
    if (elementCount() == 0) {
      return true;
    }
    long step = 1;
    for (int i = shape.length; i-- > 0; step *= shape[i]) {
      if (shape[i] > 1 && strides[i] != step) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns the bytes as they lie in memory, in a read-only direct buffer of the native order. It
   * stays valid after the tensor is closed. It is a copy only before Android 8.1.
   */
  public ByteBuffer buffer() {
    long tensor = handle.acquire();
    try {
      return Memory.bufferOf(tensor);
    } finally {
      handle.release();
    }
  }

  /** Returns a C handle for a model, which may reshape it without any harm to this tensor. */
  long newView() {
    return isLooseBool ? newCopy(dtype) : newView(shape, strides);
  }

  private long newView(long[] shape, long[] strides) {
    long tensor = handle.acquire();
    try {
      long[] view = {0};
      CApi.mrt_tensor_view(tensor, shape, strides, shape.length, view);
      return view[0];
    } finally {
      handle.release();
    }
  }

  private long newCopy(DType wanted) {
    long[] copy = {0};
    long tensor = isLooseBool && wanted != dtype ? newCopy(dtype) : newView(shape, strides);
    try {
      CApi.mrt_tensor_convert(tensor, wanted.number, copy);
      return copy[0];
    } finally {
      CApi.mrt_value_release(tensor);
    }
  }

  /** Frees the memory, unless a call, a session, a view or a buffer still uses it. */
  @Override
  public void close() {
    handle.close();
  }

  @Override
  public boolean equals(Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }

  @Override
  public String toString() {
    return dtype + Arrays.toString(shape);
  }
}
