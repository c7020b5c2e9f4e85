// What the generated layer, and the API over it, need in order to talk to C.

internal import CMrt
import Foundation

func throwIfFailed(_ status: mrt_status) throws {
  if status == MRT_OK { return }
  let code = MrtError.Code(rawValue: numericCast(status.rawValue)) ?? .internal
  throw MrtError(code, String(cString: mrt_last_error()))
}

func require(_ condition: Bool, _ message: @autoclosure () -> String) throws {
  if !condition { throw MrtError(.invalidArgument, message()) }
}

/// C would take the zero for the end, and so find another file or method.
func checkNoZero(in name: String) throws {
  try require(!name.utf8.contains(0), "the name \(name.debugDescription) holds a zero character")
}

/// The library may be newer than this package.
func known<Case: RawRepresentable<Int32>>(_: Case.Type, _ number: some BinaryInteger) throws -> Case
{
  if let member = Case(rawValue: numericCast(number)) { return member }
  throw MrtError(.unsupported, "this package knows no \(Case.self) with the number \(number)")
}

final class CString {
  let pointer: UnsafePointer<CChar>?

  init(_ text: String) throws {
    try checkNoZero(in: text)
    pointer = UnsafePointer(strdup(text))
  }

  deinit { free(UnsafeMutablePointer(mutating: pointer)) }
}

/// Runs `action` once mrt has let go of the memory that it was lent.
final class Loan {
  private let action: () -> Void

  private init(_ action: @escaping () -> Void) { self.action = action }

  static func begin(_ action: @escaping () -> Void) -> UnsafeMutableRawPointer {
    Unmanaged.passRetained(Loan(action)).toOpaque()
  }

  static var end: mrt_release_callback {
    { Unmanaged<Loan>.fromOpaque($0!).takeRetainedValue().action() }
  }
}

extension URL {
  func filePath() throws -> String {
    try require(isFileURL, "\(self) is not a file URL")
    return path
  }
}

extension [any ValueConvertible] {
  func handles() throws -> [ValueHandle] { try map { try $0.mrtValue.makeHandle() } }
}

extension SourceHandle {
  static func open(_ url: URL) throws -> SourceHandle {
    try openPath(path: url.filePath())
  }

  static func borrow(_ data: Data) throws -> SourceHandle {
    if data.isEmpty { return try copyMemory(data: nil, size: 0) }
    // Unlike a Data, an NSData keeps its bytes at one address.
    let bytes = data as NSData
    return try borrowMemory(
      data: bytes.bytes, size: bytes.length, release: Loan.end,
      userData: Loan.begin { withExtendedLifetime(bytes) {} })
  }
}
