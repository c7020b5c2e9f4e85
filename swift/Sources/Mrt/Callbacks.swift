// Swift closures that mrt calls. Each rides in a `Box`, as the user data of a C callback.

internal import CMrt

final class Box<Closure> {
  private let closure: Closure

  init(_ closure: Closure) { self.closure = closure }

  var userData: UnsafeMutableRawPointer { Unmanaged.passUnretained(self).toOpaque() }

  /// User data that `releaseBox` lets go of.
  static func lend(_ closure: Closure) -> UnsafeMutableRawPointer {
    Unmanaged.passRetained(Box(closure)).toOpaque()
  }

  static func open(_ userData: UnsafeMutableRawPointer?) -> Closure {
    Unmanaged<Box>.fromOpaque(userData!).takeUnretainedValue().closure
  }
}

var releaseBox: mrt_release_callback { { Unmanaged<AnyObject>.fromOpaque($0!).release() } }

/// No error may pass through C, so it comes out as an `MrtError` with its description.
func status(of body: () throws -> Void) -> mrt_status {
  do {
    try body()
    return MRT_OK
  } catch {
    let code =
      (error as? MrtError)?.code ?? (error is CancellationError ? .cancelled : .modelRaised)
    return mrt_fail(mrt_status(numericCast(code.rawValue)), "\(error)")
  }
}

extension Value {
  /// Reads a handle that is only lent.
  fileprivate init(lent pointer: OpaquePointer?) throws {
    var share: OpaquePointer?
    try throwIfFailed(mrt_value_share(pointer, &share))
    try self.init(ValueHandle(share!))
  }

  /// Gives mrt a handle to release.
  fileprivate func hand(to place: UnsafeMutablePointer<OpaquePointer?>) throws {
    let handle = try makeHandle()
    try withExtendedLifetime(handle) { try throwIfFailed(mrt_value_share(handle.pointer, place)) }
  }
}

extension OptionsHandle {
  func setLog(_ log: @escaping Model.Log) throws {
    let relay: mrt_log_callback = { userData, level, line in
      let level = LogLevel(rawValue: numericCast(level.rawValue)) ?? .info
      Box<Model.Log>.open(userData)(level, String(cString: line!))
    }
    try setLog(log: relay, release: releaseBox, userData: Box.lend(log))
  }

  func setObserver(_ observer: @escaping Model.Observer) throws {
    let relay: mrt_observer_callback = { userData, event, details in
      guard let event = ModelEvent(rawValue: numericCast(event.rawValue)),
        let details = try? Value(lent: details)
      else { return }
      Box<Model.Observer>.open(userData)(event, details)
    }
    try setObserver(observer: relay, release: releaseBox, userData: Box.lend(observer))
  }

  func addOperator(_ signature: String, _ work: @escaping Model.Operator) throws {
    let relay: mrt_operator_callback = { userData, arguments, count, results, resultCount in
      status {
        let given = try (0..<count).map { try Value(lent: arguments![$0]) }
        let result = try Box<Model.Operator>.open(userData)(given).mrtValue
        let values = resultCount == 1 ? [result] : result.items ?? []
        try require(values.count == resultCount, "expected a tuple of \(resultCount)")
        for (index, value) in values.enumerated() { try value.hand(to: results! + index) }
      }
    }
    try checkNoZero(in: signature)
    try addOperator(
      signature: signature, callback: relay, release: releaseBox, userData: Box.lend(work))
  }

  func setWeightCallback(_ replace: @escaping Model.WeightCallback) throws {
    let relay: mrt_weight_callback = { userData, name, weight, replacement in
      status {
        guard case .tensor(let tensor) = try Value(lent: weight) else { return }
        let replace = Box<Model.WeightCallback>.open(userData)
        try replace(String(cString: name!), tensor)?.mrtValue.hand(to: replacement!)
      }
    }
    try setWeightCallback(callback: relay, release: releaseBox, userData: Box.lend(replace))
  }
}

extension SessionHandle {
  /// The box must live for as long as it is set.
  func setProfiler(_ box: Box<Session.Profiler>?) throws {
    let relay: mrt_profiler_callback = { userData, name, arguments, start, end in
      Box<Session.Profiler>.open(userData)(
        String(cString: name!), String(cString: arguments!), start..<max(start, end))
    }
    try setProfiler(profiler: box == nil ? nil : relay, userData: box?.userData)
  }

  func setWatcher(_ watcher: Session.Watcher?, withResults: Bool) throws {
    guard let watcher else {
      return try setWatcher(withResults: false, watcher: nil, release: nil, userData: nil)
    }
    let relay: mrt_step_callback = { userData, step in
      status { try Box<Session.Watcher>.open(userData)(Value(lent: step)) }
    }
    try setWatcher(
      withResults: withResults, watcher: relay, release: releaseBox, userData: Box.lend(watcher))
  }
}

extension ConversionHandle {
  func setProgress(_ progress: @escaping Conversion.Progress) throws {
    let relay: mrt_progress_callback = { userData, stage, done, total in
      status { try Box<Conversion.Progress>.open(userData)(String(cString: stage!), done, total) }
    }
    try setProgress(progress: relay, release: releaseBox, userData: Box.lend(progress))
  }
}

extension ValueHandle {
  func write(as format: ValueFormat, to sink: @escaping (UnsafeRawBufferPointer) -> Void) throws {
    let relay: mrt_write_callback = { userData, data, size in
      status {
        Box<(UnsafeRawBufferPointer) -> Void>.open(userData)(.init(start: data, count: size))
      }
    }
    let box = Box(sink)
    try withExtendedLifetime(box) {
      try write(format: format, write: relay, userData: box.userData)
    }
  }
}
