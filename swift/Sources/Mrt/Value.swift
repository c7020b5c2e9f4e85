import Foundation

/// An argument or a result: any value that TorchScript has.
public enum Value: Sendable, Equatable {
  case none
  case bool(Bool)
  case int(Int)
  case float(Double)
  case complex(real: Double, imaginary: Double)
  case string(String)
  case device(String)
  case tensor(AnyTensor)
  case list([Value])
  case tuple([Value])
  /// Only results keep the names; a plain tuple serves as well for an argument.
  case namedTuple(className: String, fields: [Field])
  /// In the order of insertion.
  case dict([Entry])
  /// The class name is qualified, as in `__torch__.Box`. Attributes go in the order of their class.
  case object(className: String, attributes: [Field])
  indirect case enumMember(className: String, value: Value)

  /// An item of a dict.
  public struct Entry: Sendable, Equatable {
    public var key: Value
    public var value: Value

    public init(_ key: Value, _ value: Value) {
      self.key = key
      self.value = value
    }
  }

  /// An attribute of an object, or a field of a NamedTuple.
  public struct Field: Sendable, Equatable {
    public var name: String
    public var value: Value

    public init(_ name: String, _ value: Value) {
      self.name = name
      self.value = value
    }
  }

  /// Reads a file that `torch.save` or `numpy.save` wrote.
  public init(contentsOf url: URL) throws {
    // A mapping would let a later change of the file change the value.
    try require(url.isFileURL, "\(url) is not a file URL")
    try self.init(.load(source: .borrow(Data(contentsOf: url))))
  }

  /// Writes a file. If this fails, an older one stays whole.
  public func save(to url: URL, as format: ValueFormat) throws {
    try makeHandle().save(format: format, path: url.filePath())
  }

  /// The bytes that `save` would write.
  public func data(as format: ValueFormat) throws -> Data {
    var data = Data()
    try makeHandle().write(as: format) { data.append(contentsOf: $0) }
    return data
  }

  /// The tensor that this value is. It throws for another kind of value or of element.
  public func tensor<Element>(of _: Element.Type = Element.self) throws -> Tensor<Element> {
    if case .tensor(let tensor) = self { return try Tensor(tensor) }
    let kind = Mirror(reflecting: self).children.first?.label ?? "none"
    throw MrtError(.invalidArgument, "expected a tensor, but the value is of the kind \(kind)")
  }

  /// The items of a list or a tuple, or the values of a dict or an object; otherwise nil.
  public var items: [Value]? {
    switch self {
    case .list(let items), .tuple(let items): items
    case .namedTuple(_, let fields), .object(_, let fields): fields.map(\.value)
    case .dict(let entries): entries.map(\.value)
    default: nil
    }
  }

  /// The item of a dict, a NamedTuple or an object that has this key or name.
  public subscript(name: String) -> Value? {
    switch self {
    case .namedTuple(_, let fields), .object(_, let fields): fields.first { $0.name == name }?.value
    case .dict(let entries): entries.first { $0.key == .string(name) }?.value
    default: nil
    }
  }
}

/// What may be given to a model.
public protocol ValueConvertible: Sendable {
  /// How the model sees it.
  var mrtValue: Value { get }
}

extension Value: ValueConvertible {
  public var mrtValue: Value { self }
}

extension Bool: ValueConvertible {
  public var mrtValue: Value { .bool(self) }
}

extension Int: ValueConvertible {
  public var mrtValue: Value { .int(self) }
}

extension Float: ValueConvertible {
  public var mrtValue: Value { .float(Double(self)) }
}

extension Double: ValueConvertible {
  public var mrtValue: Value { .float(self) }
}

extension String: ValueConvertible {
  public var mrtValue: Value { .string(self) }
}

extension Optional: ValueConvertible where Wrapped: ValueConvertible {
  public var mrtValue: Value { self?.mrtValue ?? Value.none }
}

extension Array: ValueConvertible where Element: ValueConvertible {
  public var mrtValue: Value { .list(map(\.mrtValue)) }
}

extension Dictionary: ValueConvertible
where Key: ValueConvertible & Comparable, Value: ValueConvertible {
  /// Sorted by key, so that a model which iterates gives the same result in each run.
  public var mrtValue: Mrt.Value {
    .dict(sorted { $0.key < $1.key }.map { .init($0.key.mrtValue, $0.value.mrtValue) })
  }
}
