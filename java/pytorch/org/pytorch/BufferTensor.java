package org.pytorch;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * This API cannot close a tensor, so its elements are in memory that the collector sees: a direct
 * buffer, or an array for a result that no call has taken yet.
 */
final class BufferTensor extends Tensor {
  /** PyTorch tries these before row-major, which matters where a size is 1. */
  private static final MemoryFormat[] FORMATS = {
    MemoryFormat.CHANNELS_LAST, MemoryFormat.CHANNELS_LAST_3D
  };

  private Buffer elements;

  BufferTensor(Buffer elements, DType dtype, long[] shape, MemoryFormat format) {
    super(dtype, shape, format);
    this.elements = elements;
  }

  /** Keeps a channels-last result in that order, and makes any other row-major. */
  static Tensor ofResult(mrt.Tensor result) {
    long[] shape = result.shape();
    long[] strides = result.strides();
    DType dtype = dtypeOf(result);
    for (MemoryFormat format : FORMATS) {
      if (format.describes(shape, strides)) {
        try (mrt.Tensor flat = result.view(new long[] {numel(shape)}, new long[] {1})) {
          return new BufferTensor(read(flat, dtype), dtype, shape, format);
        }
      }
    }
    return new BufferTensor(read(result, dtype), dtype, shape, MemoryFormat.CONTIGUOUS);
  }

  private static DType dtypeOf(mrt.Tensor tensor) {
    try {
      return DType.valueOf(tensor.dtype().name());
    } catch (IllegalArgumentException absent) {
      throw new IllegalArgumentException(
          "org.pytorch has no tensors of " + tensor.dtype() + "; the package mrt has");
    }
  }

  private static Buffer read(mrt.Tensor tensor, DType dtype) {
    switch (dtype) {
      case INT32:
        return IntBuffer.wrap(tensor.toIntArray());
      case INT64:
        return LongBuffer.wrap(tensor.toLongArray());
      case FLOAT32:
        return FloatBuffer.wrap(tensor.toFloatArray());
      case FLOAT64:
        return DoubleBuffer.wrap(tensor.toDoubleArray());
      default:
        return ByteBuffer.wrap(tensor.toByteArray());
    }
  }

  /** Returns a direct copy of a buffer that wraps an array. */
  static Buffer direct(Buffer wrapped) {
    int count = wrapped.capacity();
    Buffer copy;
    if (wrapped instanceof IntBuffer) {
      copy = allocateIntBuffer(count).put((int[]) wrapped.array());
    } else if (wrapped instanceof LongBuffer) {
      copy = allocateLongBuffer(count).put((long[]) wrapped.array());
    } else if (wrapped instanceof FloatBuffer) {
      copy = allocateFloatBuffer(count).put((float[]) wrapped.array());
    } else if (wrapped instanceof DoubleBuffer) {
      copy = allocateDoubleBuffer(count).put((double[]) wrapped.array());
    } else {
      copy = allocateByteBuffer(count).put((byte[]) wrapped.array());
    }
    return copy.clear();
  }

  @Override
  synchronized Buffer elements() {
    return elements;
  }

  @Override
  synchronized mrt.Tensor newArgument() {
    if (!elements.isDirect()) {
      elements = direct(elements);
    }
    mrt.Tensor plain = mrt.Tensor.wrap(elements, mrt.DType.valueOf(dtype().name()), shape());
    if (memoryFormat() == MemoryFormat.CONTIGUOUS) {
      return plain;
    }
    try {
      return plain.view(shape(), memoryFormat().stridesOf(shape()));
    } finally {
      plain.close();
    }
  }
}
