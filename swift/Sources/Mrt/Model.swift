import Foundation

/// Verified, optimised code and its weights. It never changes, so any number of sessions and tasks
/// may share one.
public final class Model: Sendable {
  /// How to load a model.
  public struct Options: Sendable {
    /// The limits that differ from their defaults.
    public var limits: [Limit: Int64] = [:]
    /// When an operator that this build lacks is an error.
    public var operatorCheck = OperatorCheck.forward
    /// Whether to copy the whole file at load, so that it may change afterwards.
    public var copiesFile = false
    /// Whether to read the whole file at load, and refuse it unless its weights' checksums match.
    public var verifiesChecksums = false

    /// The defaults.
    public init() {}

    fileprivate func makeHandle() throws -> OptionsHandle {
      let handle = try OptionsHandle.new()
      for (limit, value) in limits { try handle.setLimit(limit: limit, value: value) }
      try handle.setOperatorCheck(check: operatorCheck)
      try handle.setCopy(copy: copiesFile)
      try handle.setVerifyChecksums(verify: verifiesChecksums)
      return handle
    }
  }

  let handle: ModelHandle

  /// The names of the methods, with `forward` first.
  public let methods: [String]
  /// What was set when the model was converted or dumped.
  public let metadata: [String: String]

  /// Maps a file, which must not be rewritten while the model lives.
  public convenience init(contentsOf url: URL, options: Options = Options()) throws {
    try self.init(.open(url), options)
  }

  /// Uses the bytes where they lie.
  public convenience init(data: Data, options: Options = Options()) throws {
    try self.init(.borrow(data), options)
  }

  private init(_ source: SourceHandle, _ options: Options) throws {
    let handle = try ModelHandle.load(source: source, options: options.makeHandle())
    self.handle = handle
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
