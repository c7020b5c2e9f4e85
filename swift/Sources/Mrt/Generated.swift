// Written from mrt.h by tools/generate/bindings.py. Do not edit.
// swift-format-ignore-file

internal import CMrt

extension MrtError {
  /// The cause of an error.
  public enum Code: Int32, Sendable, CaseIterable {
    /// Also a shape, dtype or index that an operator refuses.
    case invalidArgument = 1
    /// A file could not be opened, read or written.
    case io = 2
    /// It is damaged, cut short or inconsistent.
    case malformedFile = 3
    /// A format, version or feature that mrt does not have.
    case unsupported = 4
    /// The message lists all missing operators and classes.
    case missingOperator = 5
    /// There is no such method, attribute, extra file or key.
    case notFound = 6
    /// See mrt_limit.
    case limitExceeded = 7
    /// The system refused memory or a thread.
    case outOfMemory = 8
    /// By mrt_session_cancel or mrt_options_cancel.
    case cancelled = 9
    /// The timeout of a call or a load.
    case deadlineExceeded = 10
    /// The model's own code raised an exception.
    case modelRaised = 11
    /// A fault in mrt.
    case `internal` = 12
  }
}

enum Kind: Int32, Sendable, CaseIterable {
  case none = 0
  case bool = 1
  case int = 2
  case float = 3
  case complex = 4
  case string = 5
  case device = 6
  case tensor = 7
  case list = 8
  case tuple = 9
  case dict = 10
  case object = 11
  case enumMember = 12
}

/// The type of a tensor's elements.
public enum DType: Int32, Sendable, CaseIterable {
  case uint8 = 0
  case int8 = 1
  case int16 = 2
  case int32 = 3
  case int64 = 4
  case float16 = 5
  case float32 = 6
  case float64 = 7
  case complex32 = 8
  case complex64 = 9
  case complex128 = 10
  /// One byte each, 0 or 1.
  case bool = 11
  case qint8 = 12
  case quint8 = 13
  case qint32 = 14
  case bfloat16 = 15
}

/// The order of a frame's bytes. Alpha is ignored.
public enum PixelFormat: Int32, Sendable, CaseIterable {
  /// Android's ARGB_8888 bitmaps.
  case rgba = 0
  /// Core Video's 32BGRA.
  case bgra = 1
  case rgb = 2
  case gray = 3
  /// A plane of Y, and one of U and V in pairs: Core Video's BiPlanar.
  case nv12 = 4
  /// A plane of Y, and one of V and U in pairs.
  case nv21 = 5
  /// Planes of Y, U and V, which may overlap: Android's YUV_420_888.
  case yuv420 = 6
}

/// How YUV stands for colours.
public enum YuvEncoding: Int32, Sendable, CaseIterable {
  /// The default, with the colours of PyTorch's TensorImageUtils.
  case bt601Video = 0
  /// As in JPEG.
  case bt601Full = 1
  case bt709Video = 2
  case bt709Full = 3
}

/// How a frame is scaled.
public enum FrameFit: Int32, Sendable, CaseIterable {
  /// To just that size.
  case stretch = 0
  /// In proportion, to cover it.
  case crop = 1
  /// In proportion, to lie inside it.
  case letterbox = 2
}

/// How the pixels of a frame are mixed.
public enum FrameFilter: Int32, Sendable, CaseIterable {
  /// Of four pixels, as OpenCV's INTER_LINEAR.
  case bilinear = 0
  /// Of all that a pixel covers, as PIL's BILINEAR and torchvision.
  case antialiased = 1
  /// The one under a pixel's centre.
  case nearest = 2
}

/// How a value is stored in a file.
public enum ValueFormat: Int32, Sendable, CaseIterable {
  /// For torch.load. An object becomes a dict, and an enum member its value.
  case pt = 0
  /// For numpy.load. One tensor.
  case npy = 1
}

/// A bound on what a model may use. Each case ends with its default.
public enum Limit: Int32, Sendable, CaseIterable {
  /// Bytes of tensors made at load. Half the device's memory.
  case modelMemory = 0
  /// Bytes of each session's values and live results. The same.
  case sessionMemory = 1
  /// 1,000
  case callDepth = 2
  /// Operations in a method, with its calls inlined. 2,000,000
  case graphSize = 3
  /// Of all the compressed records in an archive. 4 GiB
  case inflatedBytes = 4
  /// Loop turns and calls in __setstate__ methods. 10,000,000
  case loadSteps = 5
  /// In those methods. 30,000
  case loadMilliseconds = 6
}

/// When an operator that this build lacks is an error.
public enum OperatorCheck: Int32, Sendable, CaseIterable {
  /// At load, if a live branch of `forward` has it. The default.
  case forward = 0
  /// At load, wherever it is.
  case everything = 1
  /// Only when a call gets to it.
  case whenReached = 2
}

/// What a line of the log is.
public enum LogLevel: Int32, Sendable, CaseIterable {
  /// What a model prints.
  case info = 0
  /// Each of mrt_model_warnings, during the load.
  case warning = 1
}

/// What an observer hears of.
public enum ModelEvent: Int32, Sendable, CaseIterable {
  case loadStarted = 0
  case loadEnded = 1
  case loadFailed = 2
  case callStarted = 3
  case callEnded = 4
  case callFailed = 5
}

/// A format that models are converted to.
public enum ModelFormat: Int32, Sendable, CaseIterable {
  /// Compiled, with packed weights. It runs on every CPU.
  case mrt = 0
  /// A MegEngine graph.
  case mge = 1
}

/// What a model runs without.
public enum ModelDetail: Int32, Sendable, CaseIterable {
  case sourceLocations = 0
  case operatorNames = 1
  case variableNames = 2
  case weightNames = 3
}

/// What to round the weights of layers to.
public enum ModelWeights: Int32, Sendable, CaseIterable {
  case unchanged = 0
  case float16 = 1
  case int8 = 2
  case int4 = 3
}

/// A figure on a session's memory.
public enum SessionStatistic: Int32, Sendable, CaseIterable {
  /// In tensors, those of live results too.
  case liveBytes = 0
  case peakLiveBytes = 1
  /// Kept for later calls.
  case cachedBytes = 2
  /// Times that the system was asked for a tensor's memory.
  case systemAllocations = 3
}

final class SourceHandle: @unchecked Sendable {
  let pointer: OpaquePointer

  init(_ pointer: OpaquePointer) { self.pointer = pointer }
  deinit { mrt_source_release(pointer) }

  static func openPath(path: String) throws -> SourceHandle {
    try checkNoZero(in: path)
    var source: OpaquePointer? = nil
    try throwIfFailed(mrt_source_open_path(path, &source))
    return SourceHandle(source!)
  }

  static func openDescriptor(descriptor: Int32, offset: UInt64, size: UInt64) throws -> SourceHandle {
    var source: OpaquePointer? = nil
    try throwIfFailed(mrt_source_open_descriptor(descriptor, offset, size, &source))
    return SourceHandle(source!)
  }

  static func copyMemory(data: UnsafeRawPointer?, size: Int) throws -> SourceHandle {
    var source: OpaquePointer? = nil
    try throwIfFailed(mrt_source_copy_memory(data, size, &source))
    return SourceHandle(source!)
  }

  static func borrowMemory(data: UnsafeRawPointer?, size: Int, release: mrt_release_callback?, userData: UnsafeMutableRawPointer?) throws -> SourceHandle {
    var source: OpaquePointer? = nil
    try throwIfFailed(mrt_source_borrow_memory(data, size, release, userData, &source))
    return SourceHandle(source!)
  }

  static func read(read: mrt_read_callback?, userData: UnsafeMutableRawPointer?, sizeHint: Int) throws -> SourceHandle {
    var source: OpaquePointer? = nil
    try throwIfFailed(mrt_source_read(read, userData, sizeHint, &source))
    return SourceHandle(source!)
  }

  func inspect(options: OptionsHandle?) throws -> ValueHandle {
    defer { withExtendedLifetime(options) {} }
    var description: OpaquePointer? = nil
    try throwIfFailed(mrt_inspect(pointer, options?.pointer, &description))
    return ValueHandle(description!)
  }

  func convert(options: OptionsHandle?, conversion: ConversionHandle?, path: String) throws -> ValueHandle {
    defer { withExtendedLifetime(options) {} }
    defer { withExtendedLifetime(conversion) {} }
    try checkNoZero(in: path)
    var report: OpaquePointer? = nil
    try throwIfFailed(mrt_convert(pointer, options?.pointer, conversion?.pointer, path, &report))
    return ValueHandle(report!)
  }
}

final class OptionsHandle: @unchecked Sendable {
  let pointer: OpaquePointer

  init(_ pointer: OpaquePointer) { self.pointer = pointer }
  deinit { mrt_options_release(pointer) }

  static func new() throws -> OptionsHandle {
    var options: OpaquePointer? = nil
    try throwIfFailed(mrt_options_new(&options))
    return OptionsHandle(options!)
  }

  func setLimit(limit: Limit, value: Int64) throws {
    try throwIfFailed(mrt_options_set_limit(pointer, mrt_limit(numericCast(limit.rawValue)), value))
  }

  func setOperatorCheck(check: OperatorCheck) throws {
    try throwIfFailed(mrt_options_set_operator_check(pointer, mrt_operator_check(numericCast(check.rawValue))))
  }

  func setCopy(copy: Bool) throws {
    try throwIfFailed(mrt_options_set_copy(pointer, copy))
  }

  func setPreferSource(prefer: Bool) throws {
    try throwIfFailed(mrt_options_set_prefer_source(pointer, prefer))
  }

  func setVerifyChecksums(verify: Bool) throws {
    try throwIfFailed(mrt_options_set_verify_checksums(pointer, verify))
  }

  func setEval(eval: Bool) throws {
    try throwIfFailed(mrt_options_set_eval(pointer, eval))
  }

  func keepAttribute(name: String) throws {
    try checkNoZero(in: name)
    try throwIfFailed(mrt_options_keep_attribute(pointer, name))
  }

  func setTimeout(seconds: Double) throws {
    try throwIfFailed(mrt_options_set_timeout(pointer, seconds))
  }

  func cancel() throws {
    try throwIfFailed(mrt_options_cancel(pointer))
  }

  func setLog(log: mrt_log_callback?, release: mrt_release_callback?, userData: UnsafeMutableRawPointer?) throws {
    try throwIfFailed(mrt_options_set_log(pointer, log, release, userData))
  }

  func setPass(name: String, enabled: Bool) throws {
    try checkNoZero(in: name)
    try throwIfFailed(mrt_options_set_pass(pointer, name, enabled))
  }

  func setHalfPrecision(allow: Bool) throws {
    try throwIfFailed(mrt_options_set_half_precision(pointer, allow))
  }

  func addOperator(signature: String, callback: mrt_operator_callback?, release: mrt_release_callback?, userData: UnsafeMutableRawPointer?) throws {
    try checkNoZero(in: signature)
    try throwIfFailed(mrt_options_add_operator(pointer, signature, callback, release, userData))
  }

  func setWeightCallback(callback: mrt_weight_callback?, release: mrt_release_callback?, userData: UnsafeMutableRawPointer?) throws {
    try throwIfFailed(mrt_options_set_weight_callback(pointer, callback, release, userData))
  }

  func setObserver(observer: mrt_observer_callback?, release: mrt_release_callback?, userData: UnsafeMutableRawPointer?) throws {
    try throwIfFailed(mrt_options_set_observer(pointer, observer, release, userData))
  }
}

final class ModelHandle: @unchecked Sendable {
  let pointer: OpaquePointer

  init(_ pointer: OpaquePointer) { self.pointer = pointer }
  deinit { mrt_model_release(pointer) }

  static func load(source: SourceHandle?, options: OptionsHandle?) throws -> ModelHandle {
    defer { withExtendedLifetime(source) {} }
    defer { withExtendedLifetime(options) {} }
    var model: OpaquePointer? = nil
    try throwIfFailed(mrt_model_load(source?.pointer, options?.pointer, &model))
    return ModelHandle(model!)
  }

  func methodCount() throws -> Int {
    var count: Int = .init()
    try throwIfFailed(mrt_model_method_count(pointer, &count))
    return count
  }

  func methodName(index: Int) throws -> UnsafePointer<CChar>? {
    var name: UnsafePointer<CChar>? = nil
    try throwIfFailed(mrt_model_method_name(pointer, index, &name))
    return name
  }

  func describeMethod(method: String) throws -> ValueHandle {
    try checkNoZero(in: method)
    var description: OpaquePointer? = nil
    try throwIfFailed(mrt_model_describe_method(pointer, method, &description))
    return ValueHandle(description!)
  }

  func printMethod(method: String) throws -> ValueHandle {
    try checkNoZero(in: method)
    var text: OpaquePointer? = nil
    try throwIfFailed(mrt_model_print_method(pointer, method, &text))
    return ValueHandle(text!)
  }

  func weights() throws -> ValueHandle {
    var weights: OpaquePointer? = nil
    try throwIfFailed(mrt_model_weights(pointer, &weights))
    return ValueHandle(weights!)
  }

  func extraFile(name: String) throws -> (data: UnsafeRawPointer?, size: Int) {
    try checkNoZero(in: name)
    var data: UnsafeRawPointer? = nil
    var size: Int = .init()
    try throwIfFailed(mrt_model_extra_file(pointer, name, &data, &size))
    return (data, size)
  }

  func metadata() throws -> ValueHandle {
    var metadata: OpaquePointer? = nil
    try throwIfFailed(mrt_model_metadata(pointer, &metadata))
    return ValueHandle(metadata!)
  }

  func hasState() throws -> Bool {
    var hasState: Bool = .init()
    try throwIfFailed(mrt_model_has_state(pointer, &hasState))
    return hasState
  }

  func warnings() throws -> ValueHandle {
    var warnings: OpaquePointer? = nil
    try throwIfFailed(mrt_model_warnings(pointer, &warnings))
    return ValueHandle(warnings!)
  }
}

final class SessionHandle: @unchecked Sendable {
  let pointer: OpaquePointer

  init(_ pointer: OpaquePointer) { self.pointer = pointer }
  deinit { mrt_session_release(pointer) }

  static func new(model: ModelHandle?, threads: Int32) throws -> SessionHandle {
    defer { withExtendedLifetime(model) {} }
    var session: OpaquePointer? = nil
    try throwIfFailed(mrt_session_new(model?.pointer, threads, &session))
    return SessionHandle(session!)
  }

  func call(method: String, arguments: [ValueHandle], count: Int) throws -> ValueHandle {
    try checkNoZero(in: method)
    defer { withExtendedLifetime(arguments) {} }
    var result: OpaquePointer? = nil
    try throwIfFailed(mrt_session_call(pointer, method, arguments.map { $0.pointer }, count, &result))
    return ValueHandle(result!)
  }

  func getAttribute(name: String) throws -> ValueHandle {
    try checkNoZero(in: name)
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_session_get_attribute(pointer, name, &value))
    return ValueHandle(value!)
  }

  func setAttribute(name: String, value: ValueHandle?) throws {
    try checkNoZero(in: name)
    defer { withExtendedLifetime(value) {} }
    try throwIfFailed(mrt_session_set_attribute(pointer, name, value?.pointer))
  }

  func cancel() throws {
    try throwIfFailed(mrt_session_cancel(pointer))
  }

  func setTimeout(seconds: Double) throws {
    try throwIfFailed(mrt_session_set_timeout(pointer, seconds))
  }

  func setSeed(seed: UInt64) throws {
    try throwIfFailed(mrt_session_set_seed(pointer, seed))
  }

  func setKeepStrides(keep: Bool) throws {
    try throwIfFailed(mrt_session_set_keep_strides(pointer, keep))
  }

  func setHalfPrecision(allow: Bool) throws {
    try throwIfFailed(mrt_session_set_half_precision(pointer, allow))
  }

  func reset() throws {
    try throwIfFailed(mrt_session_reset(pointer))
  }

  func save() throws -> SnapshotHandle {
    var snapshot: OpaquePointer? = nil
    try throwIfFailed(mrt_session_save(pointer, &snapshot))
    return SnapshotHandle(snapshot!)
  }

  func restore(snapshot: SnapshotHandle?) throws {
    defer { withExtendedLifetime(snapshot) {} }
    try throwIfFailed(mrt_session_restore(pointer, snapshot?.pointer))
  }

  func trim() throws {
    try throwIfFailed(mrt_session_trim(pointer))
  }

  func statistic(statistic: SessionStatistic) throws -> Int64 {
    var value: Int64 = .init()
    try throwIfFailed(mrt_session_statistic(pointer, mrt_statistic(numericCast(statistic.rawValue)), &value))
    return value
  }

  func setProfiler(profiler: mrt_profiler_callback?, userData: UnsafeMutableRawPointer?) throws {
    try throwIfFailed(mrt_session_set_profiler(pointer, profiler, userData))
  }

  func setWatcher(withResults: Bool, watcher: mrt_step_callback?, release: mrt_release_callback?, userData: UnsafeMutableRawPointer?) throws {
    try throwIfFailed(mrt_session_set_watcher(pointer, withResults, watcher, release, userData))
  }
}

final class SnapshotHandle: @unchecked Sendable {
  let pointer: OpaquePointer

  init(_ pointer: OpaquePointer) { self.pointer = pointer }
  deinit { mrt_snapshot_release(pointer) }
}

final class ValueHandle: @unchecked Sendable {
  let pointer: OpaquePointer

  init(_ pointer: OpaquePointer) { self.pointer = pointer }
  deinit { mrt_value_release(pointer) }

  static func newNone() throws -> ValueHandle {
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_none(&value))
    return ValueHandle(value!)
  }

  static func newBool(flag: Bool) throws -> ValueHandle {
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_bool(flag, &value))
    return ValueHandle(value!)
  }

  static func newInt(number: Int64) throws -> ValueHandle {
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_int(number, &value))
    return ValueHandle(value!)
  }

  static func newFloat(number: Double) throws -> ValueHandle {
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_float(number, &value))
    return ValueHandle(value!)
  }

  static func newComplex(real: Double, imaginary: Double) throws -> ValueHandle {
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_complex(real, imaginary, &value))
    return ValueHandle(value!)
  }

  static func newString(text: String, size: Int) throws -> ValueHandle {
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_string(text, size, &value))
    return ValueHandle(value!)
  }

  static func newDevice(name: String) throws -> ValueHandle {
    try checkNoZero(in: name)
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_device(name, &value))
    return ValueHandle(value!)
  }

  static func newList(items: [ValueHandle], count: Int) throws -> ValueHandle {
    defer { withExtendedLifetime(items) {} }
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_list(items.map { $0.pointer }, count, &value))
    return ValueHandle(value!)
  }

  static func newTuple(items: [ValueHandle], count: Int) throws -> ValueHandle {
    defer { withExtendedLifetime(items) {} }
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_tuple(items.map { $0.pointer }, count, &value))
    return ValueHandle(value!)
  }

  static func newDict(keys: [ValueHandle], items: [ValueHandle], count: Int) throws -> ValueHandle {
    defer { withExtendedLifetime(keys) {} }
    defer { withExtendedLifetime(items) {} }
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_dict(keys.map { $0.pointer }, items.map { $0.pointer }, count, &value))
    return ValueHandle(value!)
  }

  static func newObject(className: String, names: [CString], attributes: [ValueHandle], count: Int) throws -> ValueHandle {
    try checkNoZero(in: className)
    defer { withExtendedLifetime(names) {} }
    defer { withExtendedLifetime(attributes) {} }
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_object(className, names.map { $0.pointer }, attributes.map { $0.pointer }, count, &value))
    return ValueHandle(value!)
  }

  static func newEnumMember(className: String, memberValue: ValueHandle?) throws -> ValueHandle {
    try checkNoZero(in: className)
    defer { withExtendedLifetime(memberValue) {} }
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_new_enum_member(className, memberValue?.pointer, &value))
    return ValueHandle(value!)
  }

  func share() throws -> ValueHandle {
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_share(pointer, &value))
    return ValueHandle(value!)
  }

  func kind() throws -> Kind {
    var kind: mrt_kind = mrt_kind(0)
    try throwIfFailed(mrt_value_kind(pointer, &kind))
    return try known(Kind.self, kind.rawValue)
  }

  func getBool() throws -> Bool {
    var flag: Bool = .init()
    try throwIfFailed(mrt_value_get_bool(pointer, &flag))
    return flag
  }

  func getInt() throws -> Int64 {
    var number: Int64 = .init()
    try throwIfFailed(mrt_value_get_int(pointer, &number))
    return number
  }

  func getFloat() throws -> Double {
    var number: Double = .init()
    try throwIfFailed(mrt_value_get_float(pointer, &number))
    return number
  }

  func getComplex() throws -> (real: Double, imaginary: Double) {
    var real: Double = .init()
    var imaginary: Double = .init()
    try throwIfFailed(mrt_value_get_complex(pointer, &real, &imaginary))
    return (real, imaginary)
  }

  func getString() throws -> (text: UnsafePointer<CChar>?, size: Int) {
    var text: UnsafePointer<CChar>? = nil
    var size: Int = .init()
    try throwIfFailed(mrt_value_get_string(pointer, &text, &size))
    return (text, size)
  }

  func count() throws -> Int {
    var count: Int = .init()
    try throwIfFailed(mrt_value_count(pointer, &count))
    return count
  }

  func item(index: Int) throws -> ValueHandle {
    var item: OpaquePointer? = nil
    try throwIfFailed(mrt_value_item(pointer, index, &item))
    return ValueHandle(item!)
  }

  func key(index: Int) throws -> ValueHandle {
    var key: OpaquePointer? = nil
    try throwIfFailed(mrt_value_key(pointer, index, &key))
    return ValueHandle(key!)
  }

  func find(key: String) throws -> ValueHandle {
    try checkNoZero(in: key)
    var item: OpaquePointer? = nil
    try throwIfFailed(mrt_value_find(pointer, key, &item))
    return ValueHandle(item!)
  }

  func className() throws -> UnsafePointer<CChar>? {
    var name: UnsafePointer<CChar>? = nil
    try throwIfFailed(mrt_value_class_name(pointer, &name))
    return name
  }

  static func tensorNew(dtype: DType, sizes: UnsafePointer<Int64>?, rank: Int, data: UnsafeRawPointer?, size: Int) throws -> ValueHandle {
    var tensor: OpaquePointer? = nil
    try throwIfFailed(mrt_tensor_new(mrt_dtype(numericCast(dtype.rawValue)), sizes, rank, data, size, &tensor))
    return ValueHandle(tensor!)
  }

  static func tensorBorrow(dtype: DType, sizes: UnsafePointer<Int64>?, strides: UnsafePointer<Int64>?, rank: Int, data: UnsafeMutableRawPointer?, size: Int, release: mrt_release_callback?, userData: UnsafeMutableRawPointer?) throws -> ValueHandle {
    var tensor: OpaquePointer? = nil
    try throwIfFailed(mrt_tensor_borrow(mrt_dtype(numericCast(dtype.rawValue)), sizes, strides, rank, data, size, release, userData, &tensor))
    return ValueHandle(tensor!)
  }

  func tensorNewQuantized(scales: UnsafePointer<Double>?, zeroPoints: UnsafePointer<Double>?, count: Int, axis: Int64) throws -> ValueHandle {
    var tensor: OpaquePointer? = nil
    try throwIfFailed(mrt_tensor_new_quantized(pointer, scales, zeroPoints, count, axis, &tensor))
    return ValueHandle(tensor!)
  }

  func tensorView(sizes: UnsafePointer<Int64>?, strides: UnsafePointer<Int64>?, rank: Int) throws -> ValueHandle {
    var view: OpaquePointer? = nil
    try throwIfFailed(mrt_tensor_view(pointer, sizes, strides, rank, &view))
    return ValueHandle(view!)
  }

  func tensorCopyOnWrite() throws -> ValueHandle {
    var copy: OpaquePointer? = nil
    try throwIfFailed(mrt_tensor_copy_on_write(pointer, &copy))
    return ValueHandle(copy!)
  }

  func tensorDtype() throws -> DType {
    var dtype: mrt_dtype = mrt_dtype(0)
    try throwIfFailed(mrt_tensor_dtype(pointer, &dtype))
    return try known(DType.self, dtype.rawValue)
  }

  func tensorShape() throws -> (rank: Int, sizes: UnsafePointer<Int64>?, strides: UnsafePointer<Int64>?) {
    var rank: Int = .init()
    var sizes: UnsafePointer<Int64>? = nil
    var strides: UnsafePointer<Int64>? = nil
    try throwIfFailed(mrt_tensor_shape(pointer, &rank, &sizes, &strides))
    return (rank, sizes, strides)
  }

  func tensorData() throws -> (data: UnsafeRawPointer?, size: Int) {
    var data: UnsafeRawPointer? = nil
    var size: Int = .init()
    try throwIfFailed(mrt_tensor_data(pointer, &data, &size))
    return (data, size)
  }

  func tensorMutableData() throws -> (data: UnsafeMutableRawPointer?, size: Int) {
    var data: UnsafeMutableRawPointer? = nil
    var size: Int = .init()
    try throwIfFailed(mrt_tensor_mutable_data(pointer, &data, &size))
    return (data, size)
  }

  func tensorQuantization() throws -> (scales: UnsafePointer<Double>?, zeroPoints: UnsafePointer<Double>?, count: Int, axis: Int64) {
    var scales: UnsafePointer<Double>? = nil
    var zeroPoints: UnsafePointer<Double>? = nil
    var count: Int = .init()
    var axis: Int64 = .init()
    try throwIfFailed(mrt_tensor_quantization(pointer, &scales, &zeroPoints, &count, &axis))
    return (scales, zeroPoints, count, axis)
  }

  func tensorConvert(dtype: DType) throws -> ValueHandle {
    var converted: OpaquePointer? = nil
    try throwIfFailed(mrt_tensor_convert(pointer, mrt_dtype(numericCast(dtype.rawValue)), &converted))
    return ValueHandle(converted!)
  }

  static func callOperator(name: String, arguments: [ValueHandle], count: Int, seed: UInt64) throws -> ValueHandle {
    try checkNoZero(in: name)
    defer { withExtendedLifetime(arguments) {} }
    var result: OpaquePointer? = nil
    try throwIfFailed(mrt_call_operator(name, arguments.map { $0.pointer }, count, seed, &result))
    return ValueHandle(result!)
  }

  static func load(source: SourceHandle?) throws -> ValueHandle {
    defer { withExtendedLifetime(source) {} }
    var value: OpaquePointer? = nil
    try throwIfFailed(mrt_value_load(source?.pointer, &value))
    return ValueHandle(value!)
  }

  func save(format: ValueFormat, path: String) throws {
    try checkNoZero(in: path)
    try throwIfFailed(mrt_value_save(pointer, mrt_value_format(numericCast(format.rawValue)), path))
  }

  func write(format: ValueFormat, write: mrt_write_callback?, userData: UnsafeMutableRawPointer?) throws {
    try throwIfFailed(mrt_value_write(pointer, mrt_value_format(numericCast(format.rawValue)), write, userData))
  }

  func compareRuns(candidate: ValueHandle?, tolerance: Double) throws -> ValueHandle {
    defer { withExtendedLifetime(candidate) {} }
    var report: OpaquePointer? = nil
    try throwIfFailed(mrt_compare_runs(pointer, candidate?.pointer, tolerance, &report))
    return ValueHandle(report!)
  }
}

final class ConversionHandle: @unchecked Sendable {
  let pointer: OpaquePointer

  init(_ pointer: OpaquePointer) { self.pointer = pointer }
  deinit { mrt_conversion_release(pointer) }

  static func new(format: ModelFormat) throws -> ConversionHandle {
    var conversion: OpaquePointer? = nil
    try throwIfFailed(mrt_conversion_new(mrt_model_format(numericCast(format.rawValue)), &conversion))
    return ConversionHandle(conversion!)
  }

  func setKeep(detail: ModelDetail, keep: Bool) throws {
    try throwIfFailed(mrt_conversion_set_keep(pointer, mrt_detail(numericCast(detail.rawValue)), keep))
  }

  func setPreferSize(prefer: Bool) throws {
    try throwIfFailed(mrt_conversion_set_prefer_size(pointer, prefer))
  }

  func setWeights(weights: ModelWeights) throws {
    try throwIfFailed(mrt_conversion_set_weights(pointer, mrt_weights(numericCast(weights.rawValue))))
  }

  func addKeptLayers(pattern: String) throws {
    try checkNoZero(in: pattern)
    try throwIfFailed(mrt_conversion_add_kept_layers(pointer, pattern))
  }

  func setMetadata(key: String, value: String) throws {
    try checkNoZero(in: key)
    try checkNoZero(in: value)
    try throwIfFailed(mrt_conversion_set_metadata(pointer, key, value))
  }

  func setExampleInputs(arguments: [ValueHandle], count: Int) throws {
    defer { withExtendedLifetime(arguments) {} }
    try throwIfFailed(mrt_conversion_set_example_inputs(pointer, arguments.map { $0.pointer }, count))
  }

  func addOutputAlias(alias: String, output: String) throws {
    try checkNoZero(in: alias)
    try checkNoZero(in: output)
    try throwIfFailed(mrt_conversion_add_output_alias(pointer, alias, output))
  }

  func setProgress(progress: mrt_progress_callback?, release: mrt_release_callback?, userData: UnsafeMutableRawPointer?) throws {
    try throwIfFailed(mrt_conversion_set_progress(pointer, progress, release, userData))
  }
}

final class ImageHandle: @unchecked Sendable {
  let pointer: OpaquePointer

  init(_ pointer: OpaquePointer) { self.pointer = pointer }
  deinit { mrt_image_release(pointer) }

  static func new(format: PixelFormat, width: Int32, height: Int32) throws -> ImageHandle {
    var image: OpaquePointer? = nil
    try throwIfFailed(mrt_image_new(mrt_pixel_format(numericCast(format.rawValue)), width, height, &image))
    return ImageHandle(image!)
  }

  func setPlane(index: Int32, data: UnsafeRawPointer?, size: Int, rowStride: Int, pixelStride: Int) throws {
    try throwIfFailed(mrt_image_set_plane(pointer, index, data, size, rowStride, pixelStride))
  }

  func setOrientation(degrees: Int32, mirror: Bool) throws {
    try throwIfFailed(mrt_image_set_orientation(pointer, degrees, mirror))
  }

  func setYuvEncoding(encoding: YuvEncoding) throws {
    try throwIfFailed(mrt_image_set_yuv_encoding(pointer, mrt_yuv_encoding(numericCast(encoding.rawValue))))
  }

  func toTensor(transform: TransformHandle?, tensor: ValueHandle?) throws {
    defer { withExtendedLifetime(transform) {} }
    defer { withExtendedLifetime(tensor) {} }
    try throwIfFailed(mrt_image_to_tensor(pointer, transform?.pointer, tensor?.pointer))
  }

  func placement(transform: TransformHandle?, tensorWidth: Int32, tensorHeight: Int32) throws -> (left: Int64, top: Int64, width: Int64, height: Int64) {
    defer { withExtendedLifetime(transform) {} }
    var left: Int64 = .init()
    var top: Int64 = .init()
    var width: Int64 = .init()
    var height: Int64 = .init()
    try throwIfFailed(mrt_image_placement(pointer, transform?.pointer, tensorWidth, tensorHeight, &left, &top, &width, &height))
    return (left, top, width, height)
  }
}

final class TransformHandle: @unchecked Sendable {
  let pointer: OpaquePointer

  init(_ pointer: OpaquePointer) { self.pointer = pointer }
  deinit { mrt_transform_release(pointer) }

  static func new() throws -> TransformHandle {
    var transform: OpaquePointer? = nil
    try throwIfFailed(mrt_transform_new(&transform))
    return TransformHandle(transform!)
  }

  func setRegion(left: Int32, top: Int32, width: Int32, height: Int32) throws {
    try throwIfFailed(mrt_transform_set_region(pointer, left, top, width, height))
  }

  func setFit(fit: FrameFit, width: Int32, height: Int32) throws {
    try throwIfFailed(mrt_transform_set_fit(pointer, mrt_fit(numericCast(fit.rawValue)), width, height))
  }

  func setFilter(filter: FrameFilter) throws {
    try throwIfFailed(mrt_transform_set_filter(pointer, mrt_filter(numericCast(filter.rawValue))))
  }

  func setPadding(color: Int32) throws {
    try throwIfFailed(mrt_transform_set_padding(pointer, color))
  }

  func setNormalization(means: UnsafePointer<Float>?, deviations: UnsafePointer<Float>?, count: Int) throws {
    try throwIfFailed(mrt_transform_set_normalization(pointer, means, deviations, count))
  }

  func setChannels(blueFirst: Bool, last: Bool) throws {
    try throwIfFailed(mrt_transform_set_channels(pointer, blueFirst, last))
  }
}
