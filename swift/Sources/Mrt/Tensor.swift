/// An immutable tensor, and the collection of its elements in row-major order.
///
/// Neither a call nor a result copies the elements. A model that writes to its argument writes to
/// a copy.
public struct Tensor<Element: TensorElement>: Sendable {
  /// The same tensor, without its element type.
  public internal(set) var untyped: AnyTensor

  /// The size of each dimension.
  public var shape: [Int] { untyped.shape }

  /// Throws if the tensor has another dtype; `converted(to:)` changes that.
  public init(_ tensor: AnyTensor) throws {
    try require(tensor.dtype == Element.dtype, "expected \(Element.dtype), but got \(tensor)")
    untyped = tensor
  }

  /// Copies elements that are in row-major order. Without a shape, it makes a vector.
  public init(_ elements: [Element], shape: [Int]? = nil) throws {
    untyped = try elements.withUnsafeBytes {
      try AnyTensor(bytes: $0, dtype: Element.dtype, shape: shape ?? [elements.count])
    }
  }

  /// Lets `fill` write the elements, which are zero at first, where they will stay.
  public init(shape: [Int], fill: (UnsafeMutableBufferPointer<Element>) throws -> Void) throws {
    let handle = try ValueHandle.tensorNew(
      dtype: Element.dtype, sizes: shape.map(Int64.init), rank: shape.count, data: nil, size: 0)
    let (data, size) = try handle.tensorMutableData()
    try fill(UnsafeMutableRawBufferPointer(start: data, count: size).bindMemory(to: Element.self))
    untyped = try AnyTensor(handle)
  }

  /// Uses memory of yours, such as a pixel buffer's, without a copy. It must not change during a
  /// call. `release` is called once, on any thread, when nothing uses it any more.
  public init(
    borrowing elements: UnsafeBufferPointer<Element>, shape: [Int],
    release: @escaping @Sendable () -> Void
  ) throws {
    untyped = try AnyTensor(
      .tensorBorrow(
        dtype: Element.dtype, sizes: shape.map(Int64.init), strides: nil, rank: shape.count,
        data: UnsafeMutableRawPointer(mutating: elements.baseAddress),
        size: elements.count * MemoryLayout<Element>.stride, release: Loan.end,
        userData: Loan.begin(release)))
  }

  /// A copy with another type of element.
  public func converted<Other>(to _: Other.Type) throws -> Tensor<Other> {
    try Tensor<Other>(untyped.converted(to: Other.dtype))
  }

  /// Lends the elements, without a copy.
  @inlinable
  public func withUnsafeBufferPointer<Result>(
    _ body: (UnsafeBufferPointer<Element>) throws -> Result
  ) rethrows -> Result {
    try untyped.withUnsafeBytes { try body($0.assumingMemoryBound(to: Element.self)) }
  }
}

extension Tensor: RandomAccessCollection {
  @inlinable public var startIndex: Int { 0 }
  @inlinable public var endIndex: Int { withUnsafeBufferPointer { $0.count } }

  @inlinable public subscript(index: Int) -> Element {
    withUnsafeBufferPointer {
      precondition($0.indices.contains(index), "Index out of range")
      return $0[index]
    }
  }

  @inlinable public func withContiguousStorageIfAvailable<Result>(
    _ body: (UnsafeBufferPointer<Element>) throws -> Result
  ) rethrows -> Result? {
    try withUnsafeBufferPointer(body)
  }
}

extension Tensor: ValueConvertible, Equatable, CustomStringConvertible {
  public var mrtValue: Value { .tensor(untyped) }
  public var description: String { untyped.description }
}
