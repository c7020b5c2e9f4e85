import Foundation

extension Model {
  /// Takes a line that would go to the system's log.
  public typealias Log = @Sendable (LogLevel, _ line: String) -> Void
  /// Hears of each load and call, on its thread. `mrt.h` lists the keys of the details.
  public typealias Observer = @Sendable (ModelEvent, _ details: Value) -> Void
  /// The work of an operator. Arguments have their defaults filled in; several results are a tuple.
  public typealias Operator = @Sendable (_ arguments: [Value]) throws -> any ValueConvertible
  /// Sees a weight, and gives one of the same dtype and shape to use instead, or nil.
  public typealias WeightCallback = @Sendable (_ name: String, AnyTensor) throws -> AnyTensor?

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
    /// Whether to load the model as after PyTorch's `eval()`, and not as it was saved.
    public var eval = false
    /// Whether to run the TorchScript source in a file that has bytecode too.
    public var prefersSource = false
    /// Whether layers compute in 16-bit floats, and keep their results so, on ARMv8.2 and later.
    public var usesHalfPrecision = false
    /// Optimisations to switch off, or "all".
    public var disabledPasses: Set<String> = []
    /// Attributes that `Session.setAttribute` can assign without compiling the methods again.
    public var keptAttributes: [String] = []
    /// For each load. 0 means no limit.
    public var timeout: TimeInterval = 0
    /// Custom operators, by PyTorch's schema: "my::scale(Tensor x, float k=2.) -> Tensor".
    public var operators: [String: Operator] = [:]
    /// Sees each named weight during the load.
    public var weightCallback: WeightCallback?
    /// Hears of the load and of the model's calls.
    public var observer: Observer?
    /// Takes warnings and what the model prints, in place of `os_log` or standard error.
    public var log: Log?

    /// The defaults.
    public init() {}

    func makeHandle() throws -> OptionsHandle {
      let handle = try OptionsHandle.new()
      for (limit, value) in limits { try handle.setLimit(limit: limit, value: value) }
      try handle.setOperatorCheck(check: operatorCheck)
      try handle.setCopy(copy: copiesFile)
      try handle.setVerifyChecksums(verify: verifiesChecksums)
      try handle.setHalfPrecision(allow: usesHalfPrecision)
      try handle.setEval(eval: eval)
      try handle.setPreferSource(prefer: prefersSource)
      for name in disabledPasses { try handle.setPass(name: name, enabled: false) }
      for name in keptAttributes { try handle.keepAttribute(name: name) }
      try handle.setTimeout(seconds: timeout)
      for (signature, work) in operators { try handle.addOperator(signature, work) }
      if let weightCallback { try handle.setWeightCallback(weightCallback) }
      if let observer { try handle.setObserver(observer) }
      if let log { try handle.setLog(log) }
      return handle
    }
  }
}
