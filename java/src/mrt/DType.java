package mrt;

/** The type of a tensor's elements. */
public enum DType {
  /** Unsigned 8-bit integers. */
  UINT8(CApi.MRT_UINT8),
  /** 8-bit integers. */
  INT8(CApi.MRT_INT8),
  /** 16-bit integers. */
  INT16(CApi.MRT_INT16),
  /** 32-bit integers. */
  INT32(CApi.MRT_INT32),
  /** 64-bit integers. */
  INT64(CApi.MRT_INT64),
  /** IEEE half precision. */
  FLOAT16(CApi.MRT_FLOAT16),
  /** Single precision. */
  FLOAT32(CApi.MRT_FLOAT32),
  /** Double precision. */
  FLOAT64(CApi.MRT_FLOAT64),
  /** Pairs of FLOAT16. */
  COMPLEX32(CApi.MRT_COMPLEX32),
  /** Pairs of FLOAT32. */
  COMPLEX64(CApi.MRT_COMPLEX64),
  /** Pairs of FLOAT64. */
  COMPLEX128(CApi.MRT_COMPLEX128),
  /** One byte each. */
  BOOL(CApi.MRT_BOOL8),
  /** Quantized INT8. */
  QINT8(CApi.MRT_QINT8),
  /** Quantized UINT8. */
  QUINT8(CApi.MRT_QUINT8),
  /** Quantized INT32. */
  QINT32(CApi.MRT_QINT32),
  /** The upper half of a FLOAT32. */
  BFLOAT16(CApi.MRT_BFLOAT16);

  private static final DType[] ALL = values();

  final int number;
  private final int size;

  DType(int number) {
    this.number = number;
    size = (int) CApi.mrt_dtype_size(number);
  }

  static DType of(long number) {
    for (DType dtype : ALL) {
      if (dtype.number == number) {
        return dtype;
      }
    }
    throw new MrtException.Unsupported("Java has no name for the dtype " + number);
  }

  /** Returns the size of an element in bytes. */
  public int size() {
    return size;
  }
}
