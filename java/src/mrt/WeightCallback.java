package mrt;

/** Sees each named weight during a load. */
public interface WeightCallback {
  /**
   * Returns a tensor of the same dtype and shape to use instead, or null. Both tensors are closed
   * afterwards. An exception ends the load.
   */
  Tensor replace(String name, Tensor weight) throws Exception;
}
