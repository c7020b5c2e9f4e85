import Foundation

/// Writes a model in another format.
public struct Conversion: Sendable {
  /// Hears how far "compiling", "shrinking" or "writing" has come. An error ends the conversion.
  public typealias Progress =
    @Sendable (_ stage: String, _ done: Int64, _ total: Int64) throws ->
    Void

  /// What to write.
  public var format: ModelFormat
  /// What to leave out.
  public var stripped: Set<ModelDetail> = []
  /// Whether a weight that is needed both packed and plain is stored once, and packed at each load.
  public var prefersSize = false
  /// What to round the weights of a .mrt file to. The result then describes each in "layers".
  public var weights: ModelWeights = .unchanged
  /// Patterns, such as "layers.*.mlp", of the modules not to round.
  public var keptLayers: [String] = []
  /// Adds to the model's own metadata.
  public var metadata: [String: String] = [:]
  /// The arguments of `forward` to fix a MegEngine graph for.
  public var exampleInputs: [any ValueConvertible]?
  /// Further names for the outputs of a MegEngine graph, each with the output that it names.
  public var outputAliases: [String: String] = [:]
  /// Called on the thread of the conversion.
  public var progress: Progress?

  /// One that keeps all that the format has a place for.
  public init(to format: ModelFormat = .mrt) { self.format = format }

  /// Loads a model and writes it. If this fails, an older file stays whole. The result is a dict
  /// with "format", "size" in bytes and "operator_count".
  @discardableResult
  public func convert(_ model: URL, to output: URL, options: Model.Options = .init()) throws
    -> Value
  {
    let handle = try ConversionHandle.new(format: format)
    for detail in stripped { try handle.setKeep(detail: detail, keep: false) }
    try handle.setPreferSize(prefer: prefersSize)
    try handle.setWeights(weights: weights)
    for pattern in keptLayers { try handle.addKeptLayers(pattern: pattern) }
    for (key, value) in metadata { try handle.setMetadata(key: key, value: value) }
    if let inputs = try exampleInputs?.handles() {
      try handle.setExampleInputs(arguments: inputs, count: inputs.count)
    }
    for (alias, output) in outputAliases.sorted(by: <) {
      try handle.addOutputAlias(alias: alias, output: output)
    }
    if let progress { try handle.setProgress(progress) }
    return try Value(
      SourceHandle.open(model).convert(
        options: options.makeHandle(), conversion: handle, path: output.filePath()))
  }
}
