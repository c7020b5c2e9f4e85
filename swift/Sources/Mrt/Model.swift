import Foundation

/// Verified, optimised code and its weights. It never changes, so any number of sessions and tasks
/// may share one.
public final class Model: Sendable {
  let handle: ModelHandle

  /// The names of the methods, with `forward` first.
  public let methods: [String]
  /// What was set when the model was converted or dumped.
  public let metadata: [String: String]
  /// What the load has logged, such as that dropout is live.
  public let warnings: [String]
  /// Whether a call may change what later calls in its session see, random numbers aside.
  public let hasState: Bool

  /// Maps a file, which must not be rewritten while the model lives.
  public convenience init(contentsOf url: URL, options: Options = Options()) throws {
    try self.init(.open(url), options.makeHandle())
  }

  /// Uses the bytes where they lie.
  public convenience init(data: Data, options: Options = Options()) throws {
    try self.init(.borrow(data), options.makeHandle())
  }

  /// Maps and loads a file in the background. If the task is cancelled, the load ends and throws
  /// `CancellationError`.
  public static func load(contentsOf url: URL, options: Options = Options()) async throws -> Model {
    let handle = try options.makeHandle()
    return try await withTaskCancellationHandler {
      try await withCheckedThrowingContinuation { continuation in
        DispatchQueue.global().async {
          let result = Result { try Model(.open(url), handle) }
          continuation.resume(
            with: result.mapError {
              ($0 as? MrtError)?.code == .cancelled ? CancellationError() : $0
            })
        }
      }
    } onCancel: {
      try? handle.cancel()  // It fails only without options.
    }
  }

  /// Describes a file without running its code, in a dict whose keys `mrt.h` lists.
  public static func inspect(contentsOf url: URL, options: Options = Options()) throws -> Value {
    try Value(SourceHandle.open(url).inspect(options: options.makeHandle()))
  }

  private init(_ source: SourceHandle, _ options: OptionsHandle) throws {
    let handle = try ModelHandle.load(source: source, options: options)
    self.handle = handle
    hasState = try handle.hasState()
    let lines = try handle.warnings()
    warnings = try (0..<lines.count()).map { try lines.item(index: $0).string() }
    methods = try (0..<handle.methodCount()).map {
      String(cString: try handle.methodName(index: $0)!)
    }
    let dict = try handle.metadata()
    metadata = try (0..<dict.count()).reduce(into: [:]) {
      $0[try dict.key(index: $1).string()] = try dict.item(index: $1).string()
    }
  }

  /// A method's parameters and result, as one line of Python.
  public func signature(of method: String) throws -> String {
    try handle.describeMethod(method: method).find(key: "signature").string()
  }

  /// A method as it runs, after optimisation, for people to read.
  public func code(of method: String) throws -> String {
    try handle.printMethod(method: method).string()
  }

  /// A list of dicts, with the "bytes" of each "layer" and "dtype".
  public func weights() throws -> Value { try Value(handle.weights()) }

  /// One of the `_extra_files` that the model was saved with, or nil.
  public func extraFile(named name: String) throws -> Data? {
    defer { withExtendedLifetime(handle) {} }
    do {
      let (data, size) = try handle.extraFile(name: name)
      return Data(UnsafeRawBufferPointer(start: data, count: size))
    } catch let error as MrtError where error.code == .notFound {
      return nil
    }
  }
}
