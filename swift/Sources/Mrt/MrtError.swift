import Foundation

/// Why a call failed. Whatever it was called on stays usable.
public struct MrtError: Error, Equatable, CustomStringConvertible, LocalizedError {
  /// The kind of failure.
  public let code: Code
  /// The cause, for people.
  public let description: String

  /// The same as `description`.
  public var errorDescription: String? { description }

  init(_ code: Code, _ description: String) {
    self.code = code
    self.description = description
  }
}
