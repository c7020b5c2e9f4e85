package org.pytorch;

/** The type of a tensor's elements. */
public enum DType {
  /** torch.uint8. */
  UINT8,
  /** torch.int8. */
  INT8,
  /** torch.int32. */
  INT32,
  /** torch.float32. */
  FLOAT32,
  /** torch.int64. */
  INT64,
  /** torch.float64. */
  FLOAT64
}
