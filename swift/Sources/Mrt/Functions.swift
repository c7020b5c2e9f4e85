// What needs no model.

internal import CMrt

/// The library's version, as "major.minor.patch".
public var mrtVersion: String { String(cString: mrt_version()) }

/// Runs one of PyTorch's operators, such as "aten::softmax". A name without an overload means the
/// first that fits the arguments. Several results are a tuple. Arguments never change.
public func callOperator(_ name: String, _ arguments: any ValueConvertible...) throws -> Value {
  try Value(
    .callOperator(
      name: name, arguments: arguments.handles(), count: arguments.count,
      seed: .random(in: .min ... .max)))
}
