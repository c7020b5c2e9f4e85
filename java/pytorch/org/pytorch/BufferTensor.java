package org.pytorch;

import java.nio.Buffer;

/** A tensor in the caller's buffer. Between calls it holds nothing native. */
final class BufferTensor extends Tensor {
  private final Buffer buffer;

  BufferTensor(Buffer buffer, DType dtype, long[] shape, MemoryFormat format) {
    super(dtype, shape, format);
    this.buffer = buffer;
  }

  /** Makes a new one each time, which the caller may close. */
  @Override
  mrt.Tensor data() {
    mrt.DType dtype = mrt.DType.valueOf(dtype().name());
    return arrange(mrt.Tensor.wrap(buffer, dtype, shape()), memoryFormat());
  }
}
