import Foundation

/// A model's state, working memory and threads. Calls on one session take turns; give each task its
/// own to run in parallel.
public final class Session: Sendable {
  /// Hears of each operator, with its arguments in short and its times on a steady clock.
  public typealias Profiler =
    @Sendable (
      _ name: String, _ arguments: String, _ nanoseconds: Range<Int64>
    ) -> Void

  /// Sees each operator that has run, as a dict whose keys `mrt.h` lists. An error ends the call.
  public typealias Watcher = @Sendable (_ step: Value) throws -> Void

  private let handle: SessionHandle
  /// Async calls wait and run here, so that they never block Swift's own threads.
  private let queue = DispatchQueue(label: "mrt.session")
  /// Whoever holds this owns the running call, so no task's cancellation can end another's.
  private let turn = NSLock()
  /// Guarded by `turn`.
  private nonisolated(unsafe) var profiler: Box<Profiler>?

  /// `threads` counts the caller's; 0 means one for each fast core.
  public init(_ model: Model, threads: Int = 0) throws {
    handle = try .new(model: model.handle, threads: Int32(clamping: threads))
  }

  /// Calls `forward` on this thread.
  public func forward(_ arguments: any ValueConvertible...) throws -> Value {
    try call("forward", arguments: arguments)
  }

  /// Calls `forward` in the background. If the task is cancelled, it throws `CancellationError`.
  public func forward(_ arguments: any ValueConvertible...) async throws -> Value {
    try await call("forward", arguments: arguments)
  }

  /// Calls a method on this thread. Arguments that have defaults may be left off the end.
  public func call(_ method: String, arguments: [any ValueConvertible] = []) throws -> Value {
    let handles = try arguments.handles()
    let result = try turn.withLock {
      try handle.call(method: method, arguments: handles, count: handles.count)
    }
    return try Value(result)
  }

  /// Calls a method in the background. If the task is cancelled, the call ends before its next
  /// operator and throws `CancellationError`.
  public func call(_ method: String, arguments: [any ValueConvertible] = []) async throws -> Value {
    let handles = try arguments.handles()
    let call = AsyncCall(on: handle)
    let result = try await withTaskCancellationHandler {
      try await withCheckedThrowingContinuation { continuation in
        call.wait(continuation)
        queue.async { self.turn.withLock { call.run(method, handles) } }
      }
    } onCancel: {
      call.cancel()
    }
    return try Value(result)
  }

  /// A copy of an attribute, by a dotted name such as "encoder.gain".
  public func attribute(_ name: String) throws -> Value {
    try Value(turn.withLock { try handle.getAttribute(name: name) })
  }

  /// Gives an attribute a copy of the value, in this session alone and until it is reset.
  public func setAttribute(_ name: String, to value: any ValueConvertible) throws {
    try turn.withLock { try handle.setAttribute(name: name, value: value.mrtValue.makeHandle()) }
  }

  /// Nil switches it off.
  public func setProfiler(_ profiler: Profiler?) throws {
    let box = profiler.map(Box.init)
    try turn.withLock {
      try handle.setProfiler(box)
      self.profiler = box
    }
  }

  /// Nil switches it off. With results, a step has copies of what it has made.
  public func setWatcher(withResults: Bool = false, _ watcher: Watcher?) throws {
    try turn.withLock { try handle.setWatcher(watcher, withResults: withResults) }
  }

  /// A figure on the session's memory.
  public func statistic(_ statistic: SessionStatistic) throws -> Int64 {
    try handle.statistic(statistic: statistic)
  }

  /// Ends the call that is running, if there is one, with the code `cancelled`.
  public func cancel() {
    try? handle.cancel()  // It fails only without a session.
  }

  /// Limits the time of each later call. 0, the default, means no limit.
  public func setTimeout(_ seconds: TimeInterval) throws { try handle.setTimeout(seconds: seconds) }

  /// Random operators draw the same numbers for the same seed, which is 0 at first.
  public func setSeed(_ seed: UInt64) throws { try handle.setSeed(seed: seed) }

  /// Lets CPUs that have float16 arithmetic use it, which is faster and less exact.
  public func setHalfPrecision(_ allow: Bool) throws { try handle.setHalfPrecision(allow: allow) }

  /// Puts the attributes that have been changed back to how the file has them.
  public func reset() throws { try handle.reset() }

  /// Saves the attributes as they are now. No tensor is copied until a call writes to it.
  public func save() throws -> Snapshot { try Snapshot(handle: handle.save()) }

  /// Goes back to a snapshot from any session of the same model. In a new session, that forks.
  public func restore(_ snapshot: Snapshot) throws { try handle.restore(snapshot: snapshot.handle) }

  /// Returns the memory that is kept for later calls to the system.
  public func trim() throws { try handle.trim() }
}
