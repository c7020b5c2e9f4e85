package org.pytorch;

import java.nio.Buffer;

/** A tensor in the caller's buffer. Between calls it holds nothing native. */
final class BufferTensor extends Tensor {
  private final Buffer buffer;

  BufferTensor(Buffer buffer, DType dtype, long[] shape, MemoryFormat format) {
    super(dtype, shape, format);
    this.buffer = buffer;
  }

  @Override
  mrt.Tensor openElements() {
    return mrt.Tensor.wrap(buffer, mrt.DType.valueOf(dtype().name()), buffer.capacity());
  }
}
