import Foundation

/// An immutable row-major tensor of any dtype, complex and quantized ones too.
public struct AnyTensor: @unchecked Sendable {
  /// Elements stand for `(element - zero point) * scale`.
  public struct Quantization: Sendable, Equatable {
    public var scales: [Double]
    public var zeroPoints: [Double]
    /// The dimension that has a scale for each index, or nil if there is one scale.
    public var axis: Int?

    public init(scales: [Double], zeroPoints: [Double], axis: Int? = nil) {
      self.scales = scales
      self.zeroPoints = zeroPoints
      self.axis = axis
    }
  }

  private(set) var handle: ValueHandle
  @usableFromInline let bytes: UnsafeRawBufferPointer  // Lent by the handle.

  /// The type of the elements.
  public let dtype: DType
  /// The size of each dimension.
  public let shape: [Int]

  /// Copies elements that are in row-major order and in this CPU's byte order.
  public init(bytes: some ContiguousBytes, dtype: DType, shape: [Int]) throws {
    try self = bytes.withUnsafeBytes {
      // To C, no address means zeros of any shape.
      try require(!$0.isEmpty || shape.contains(0), "a tensor of shape \(shape) needs elements")
      return try Self(
        .tensorNew(
          dtype: dtype, sizes: shape.map(Int64.init), rank: shape.count, data: $0.baseAddress,
          size: $0.count))
    }
  }

  /// A quantized view of a tensor of `uint8`, `int8` or `int32`.
  public init(quantizing integers: AnyTensor, as quantization: Quantization) throws {
    let count = quantization.scales.count
    try require(quantization.zeroPoints.count == count, "each scale needs one zero point")
    try self.init(
      integers.handle.tensorNewQuantized(
        scales: quantization.scales, zeroPoints: quantization.zeroPoints, count: count,
        axis: Int64(quantization.axis ?? -1)))
  }

  init(_ handle: ValueHandle) throws {
    let (rank, sizes, strides) = try handle.tensorShape()
    dtype = try handle.tensorDtype()
    shape = (0..<rank).map { Int(sizes![$0]) }

    // Results are row-major, but a tensor from a file has the strides that it was saved with.
    var (isRowMajor, step) = (true, 1)
    for (dimension, size) in shape.enumerated().reversed() where size > 1 {
      isRowMajor = isRowMajor && strides![dimension] == step
      step &*= size
    }
    self.handle = try isRowMajor ? handle : handle.tensorConvert(dtype: dtype)
    let (data, size) = try self.handle.tensorData()
    bytes = UnsafeRawBufferPointer(start: data, count: size)
  }

  /// Gives this value memory that no other Swift value shares.
  mutating func makeUnique() throws {
    if !isKnownUniquelyReferenced(&handle) { self = try converted(to: dtype) }
  }

  /// Nil unless the dtype is a quantized one.
  public var quantization: Quantization? {
    defer { withExtendedLifetime(handle) {} }
    guard let (scales, zeroPoints, count, axis) = try? handle.tensorQuantization() else {
      return nil
    }
    return Quantization(
      scales: Array(UnsafeBufferPointer(start: scales, count: count)),
      zeroPoints: Array(UnsafeBufferPointer(start: zeroPoints, count: count)),
      axis: axis < 0 ? nil : Int(axis))
  }

  /// A copy in another dtype. Quantized elements are dequantized.
  public func converted(to dtype: DType) throws -> AnyTensor {
    try Self(handle.tensorConvert(dtype: dtype))
  }

  /// Lends the elements, without a copy.
  @inlinable
  public func withUnsafeBytes<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows
    -> Result
  {
    try withExtendedLifetime(self) { try body(bytes) }
  }
}

extension AnyTensor: ValueConvertible, Equatable, CustomStringConvertible {
  public var mrtValue: Value { .tensor(self) }

  public var description: String { "\(dtype)\(shape)" }

  /// Whether the two have the same dtype, shape, quantization and bits.
  public static func == (a: AnyTensor, b: AnyTensor) -> Bool {
    a.dtype == b.dtype && a.shape == b.shape && a.quantization == b.quantization
      && a.withUnsafeBytes { bytes in b.withUnsafeBytes { bytes.elementsEqual($0) } }
  }
}
