package mrt;

/** How the elements of a tensor stand for real numbers: {@code (element - zero point) * scale}. */
public final class Quantization {
  private final double[] scales;
  private final double[] zeroPoints;
  private final int axis;

  Quantization(long tensor) {
    long[] scales = {0};
    long[] zeroPoints = {0};
    long[] count = {0};
    long[] axis = {0};
    CApi.mrt_tensor_quantization(tensor, scales, zeroPoints, count, axis);
    this.scales = Memory.doubles(scales[0], count[0]);
    this.zeroPoints = Memory.doubles(zeroPoints[0], count[0]);
    this.axis = (int) axis[0];
  }

  /** Returns one scale, or one for each index of the axis. */
  public double[] scales() {
    return scales.clone();
  }

  /** Returns a zero point for each scale. */
  public double[] zeroPoints() {
    return zeroPoints.clone();
  }

  /** Returns the dimension that the scales go along, or -1 if there is one scale. */
  public int axis() {
    return axis;
  }
}
