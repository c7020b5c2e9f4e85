package org.pytorch;

/** A tensor in native memory, which is freed after it becomes garbage. */
final class NativeTensor extends Tensor {
  /** In the order in which PyTorch tries them, which matters where a size is 1. */
  private static final MemoryFormat[] FORMATS = {
    MemoryFormat.CHANNELS_LAST, MemoryFormat.CHANNELS_LAST_3D, MemoryFormat.CONTIGUOUS
  };

  private static final DType[] DTYPES = DType.values();

  private final mrt.Tensor data;

  NativeTensor(mrt.Tensor data, MemoryFormat format) {
    super(dtypeOf(data), data.shape(), format);
    this.data = data;
  }

  /** Keeps a channels-last result as it is, and makes any other row-major. */
  static Tensor ofResult(mrt.Tensor result) {
    long[] shape = result.shape();
    long[] strides = result.strides();
    for (MemoryFormat format : FORMATS) {
      if (format.describes(shape, strides)) {
        return new NativeTensor(result, format);
      }
    }
    try (mrt.Tensor strided = result) {
      return new NativeTensor(strided.to(strided.dtype()), MemoryFormat.CONTIGUOUS);
    }
  }

  private static DType dtypeOf(mrt.Tensor tensor) {
    for (DType dtype : DTYPES) {
      if (dtype.name().equals(tensor.dtype().name())) {
        return dtype;
      }
    }
    throw new IllegalArgumentException(
        "org.pytorch has no tensors of " + tensor.dtype() + "; the package mrt has");
  }

  @Override
  mrt.Tensor data() {
    return data;
  }
}
