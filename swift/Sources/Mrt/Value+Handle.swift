// Values on their way to and from C.

/// As deep as mrt lets a result be.
private let maxDepth = 200
/// A result may hold one list many times over, and so be far larger here than it is in mrt.
private let maxItems = 10_000_000

extension Value {
  func makeHandle(depth: Int = 0) throws -> ValueHandle {
    if depth > maxDepth {
      throw MrtError(.limitExceeded, "an argument is nested more than \(maxDepth) deep")
    }
    func handles(_ values: [Value]) throws -> [ValueHandle] {
      try values.map { try $0.makeHandle(depth: depth + 1) }
    }
    return switch self {
    case .none: try .newNone()
    case .bool(let flag): try .newBool(flag: flag)
    case .int(let number): try .newInt(number: Int64(number))
    case .float(let number): try .newFloat(number: number)
    case .complex(let real, let imaginary): try .newComplex(real: real, imaginary: imaginary)
    case .string(let text): try .newString(text: text, size: text.utf8.count)
    case .device(let name): try .newDevice(name: name)
    // A model may write to its argument, and a Swift value must not change.
    case .tensor(let tensor): try tensor.handle.tensorCopyOnWrite()
    case .list(let items): try .newList(items: handles(items), count: items.count)
    case .tuple(let items): try .newTuple(items: handles(items), count: items.count)
    case .namedTuple(_, let fields):
      try .newTuple(items: handles(fields.map(\.value)), count: fields.count)
    case .dict(let entries):
      try .newDict(
        keys: handles(entries.map(\.key)), items: handles(entries.map(\.value)),
        count: entries.count)
    case .object(let name, let fields):
      try .newObject(
        className: name, names: fields.map { try CString($0.name) },
        attributes: handles(fields.map(\.value)), count: fields.count)
    case .enumMember(let name, let value):
      try .newEnumMember(className: name, memberValue: value.makeHandle(depth: depth + 1))
    }
  }

  init(_ handle: ValueHandle) throws {
    var reader = Reader()
    self = try reader.read(handle)
  }
}

private struct Reader {
  private var itemCount = 0

  mutating func read(_ handle: ValueHandle) throws -> Value {
    switch try handle.kind() {
    case .none: return .none
    case .bool: return .bool(try handle.getBool())
    case .int: return .int(Int(try handle.getInt()))
    case .float: return .float(try handle.getFloat())
    case .complex:
      let (real, imaginary) = try handle.getComplex()
      return .complex(real: real, imaginary: imaginary)
    case .string: return .string(try handle.string())
    case .device: return .device(try handle.string())
    case .tensor: return .tensor(try AnyTensor(handle))
    case .list: return .list(try items(of: handle))
    case .tuple:
      let isNamed = try handle.count() > 0 && handle.key(index: 0).kind() == .string
      return isNamed
        ? .namedTuple(className: try handle.name(), fields: try fields(of: handle))
        : .tuple(try items(of: handle))
    case .dict:
      return .dict(
        try items(of: handle).enumerated().map { .init(try read(handle.key(index: $0)), $1) })
    case .object: return .object(className: try handle.name(), attributes: try fields(of: handle))
    case .enumMember:
      return .enumMember(className: try handle.name(), value: try read(handle.item(index: 0)))
    }
  }

  private mutating func items(of handle: ValueHandle) throws -> [Value] {
    let count = try handle.count()
    itemCount += count
    if itemCount > maxItems {
      throw MrtError(.limitExceeded, "the value has more than \(maxItems) items")
    }
    return try (0..<count).map { try read(handle.item(index: $0)) }
  }

  private mutating func fields(of handle: ValueHandle) throws -> [Value.Field] {
    try items(of: handle).enumerated().map { index, value in
      let key = try handle.key(index: index)
      return .init(try key.kind() == .none ? "" : key.string(), value)
    }
  }
}

extension ValueHandle {
  func string() throws -> String {
    defer { withExtendedLifetime(self) {} }
    let (text, size) = try getString()
    return String(decoding: UnsafeRawBufferPointer(start: text, count: size), as: UTF8.self)
  }

  fileprivate func name() throws -> String {
    defer { withExtendedLifetime(self) {} }
    return String(cString: try className()!)
  }
}
