import Foundation

/// One call that a task awaits, and may cancel at any moment.
final class AsyncCall: @unchecked Sendable {
  typealias Continuation = CheckedContinuation<ValueHandle, any Error>

  private let session: SessionHandle
  private let lock = NSLock()
  private var waiting: Continuation?
  private var isRunning = false
  private var isCancelled = false

  init(on session: SessionHandle) { self.session = session }

  func wait(_ continuation: Continuation) {
    let isTooLate = lock.withLock {
      if !isCancelled { waiting = continuation }
      return isCancelled
    }
    if isTooLate { continuation.resume(throwing: CancellationError()) }
  }

  func run(_ method: String, _ arguments: [ValueHandle]) {
    let continuation = lock.withLock {
      isRunning = waiting != nil
      return waiting.take()
    }
    guard let continuation else { return }
    let result = Result {
      try session.call(method: method, arguments: arguments, count: arguments.count)
    }
    let wasCancelled = lock.withLock {
      isRunning = false
      return isCancelled
    }
    continuation.resume(with: result.mapError { wasCancelled ? CancellationError() : $0 })
  }

  func cancel() {
    let continuation = lock.withLock {
      isCancelled = true
      if isRunning {
        try? session.cancel()
        // The session forgets a cancellation that comes just before its call begins.
        DispatchQueue.global().asyncAfter(deadline: .now() + .milliseconds(1)) { self.cancel() }
      }
      return waiting.take()
    }
    continuation?.resume(throwing: CancellationError())
  }
}
