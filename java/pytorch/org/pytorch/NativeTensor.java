package org.pytorch;

/** A tensor in native memory, which is freed after it becomes garbage. */
final class NativeTensor extends Tensor {
  private final mrt.Tensor dense;

  NativeTensor(mrt.Tensor dense, long[] shape, MemoryFormat format) {
    super(dtypeOf(dense), shape, format);
    this.dense = dense;
  }

  /** Keeps a channels-last result as it is, and makes any other row-major. */
  static Tensor ofResult(mrt.Tensor result) {
    dtypeOf(result);
    long[] shape = result.shape();
    MemoryFormat[] formats = {
      MemoryFormat.CHANNELS_LAST, MemoryFormat.CHANNELS_LAST_3D, MemoryFormat.CONTIGUOUS
    };
    for (MemoryFormat format : formats) {
      if (format.describes(shape, result.strides())) {
        return new NativeTensor(result, shape, format);
      }
    }
    try (mrt.Tensor strided = result) {
      return new NativeTensor(strided.to(strided.dtype()), shape, MemoryFormat.CONTIGUOUS);
    }
  }

  private static DType dtypeOf(mrt.Tensor tensor) {
    for (DType dtype : DType.values()) {
      if (dtype.name().equals(tensor.dtype().name())) {
        return dtype;
      }
    }
    throw new IllegalArgumentException(
        "org.pytorch has no tensors of " + tensor.dtype() + "; the package mrt has");
  }

  @Override
  mrt.Tensor openElements() {
    return dense.view(new long[] {numel()}, new long[] {1});
  }
}
