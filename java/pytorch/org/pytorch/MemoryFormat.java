package org.pytorch;

/** The order of a tensor's elements in memory. */
public enum MemoryFormat {
  /** Row-major, such as NCHW. */
  CONTIGUOUS,
  /** NHWC, for four dimensions. */
  CHANNELS_LAST,
  /** NDHWC, for five dimensions. */
  CHANNELS_LAST_3D;

  private boolean suits(long[] shape) {
    return this == CONTIGUOUS || shape.length == (this == CHANNELS_LAST ? 4 : 5);
  }

  long[] stridesOf(long[] shape) {
    if (!suits(shape)) {
      throw new IllegalArgumentException(this + " does not suit " + shape.length + " dimensions");
    }
    long[] strides = new long[shape.length];
    long step = this == CONTIGUOUS ? 1 : shape[1];
    for (int i = shape.length - 1; i >= 0; --i) {
      if (i == 1 && this != CONTIGUOUS) {
        strides[i] = 1;
      } else {
        strides[i] = step;
        step *= shape[i];
      }
    }
    return strides;
  }

  /** Whether strides are of this format. That of a dimension of size 1 does not matter. */
  boolean describes(long[] shape, long[] strides) {
    if (!suits(shape)) {
      return false;
    }
    long[] expected = stridesOf(shape);
    for (int i = 0; i < shape.length; ++i) {
      if (shape[i] != 1 && strides[i] != expected[i]) {
        return false;
      }
    }
    return true;
  }
}
