/// A type whose values are laid out as the elements of one dtype.
public protocol TensorElement: Sendable, BitwiseCopyable {
  /// That dtype.
  static var dtype: DType { get }
}

extension Bool: TensorElement {
  public static var dtype: DType { .bool }
}

extension UInt8: TensorElement {
  public static var dtype: DType { .uint8 }
}

extension Int8: TensorElement {
  public static var dtype: DType { .int8 }
}

extension Int16: TensorElement {
  public static var dtype: DType { .int16 }
}

extension Int32: TensorElement {
  public static var dtype: DType { .int32 }
}

extension Int64: TensorElement {
  public static var dtype: DType { .int64 }
}

extension Float: TensorElement {
  public static var dtype: DType { .float32 }
}

extension Double: TensorElement {
  public static var dtype: DType { .float64 }
}

#if !(os(macOS) && arch(x86_64))  // Intel Macs have no Float16.
  @available(iOS 14, *)
  extension Float16: TensorElement {
    public static var dtype: DType { .float16 }
  }
#endif

/// The upper half of a `Float`. To make or read many, convert a whole tensor.
public struct BFloat16: TensorElement, Equatable {
  public static var dtype: DType { .bfloat16 }

  public var bitPattern: UInt16

  public init(bitPattern: UInt16) { self.bitPattern = bitPattern }
}

extension Float {
  /// The same number, exactly.
  public init(_ number: BFloat16) { self.init(bitPattern: UInt32(number.bitPattern) << 16) }
}
