import Foundation
import Mrt
import Testing

@Test func survivesErrors() throws {
  let session = try start("toolbox.ptl")
  expectError(.notFound, "absent") { try session.call("absent") }
  expectError(.invalidArgument, "zero character") { try session.call("count\0er", arguments: [1]) }
  expectError(.invalidArgument, "must be of type Tensor") { try session.forward("text") }
  expectError(.modelRaised, "no key 🙂") { try session.call("lookup", arguments: ["🙂"]) }
  try session.setTimeout(0.01)
  expectError(.deadlineExceeded, "time") { try session.call("count", arguments: [Int.max]) }
  try session.setTimeout(0)
  #expect(try session.call("count", arguments: [4]) == .int(1))
}

@Test func keepsStateUntilReset() throws {
  let session = try start("toolbox.ptl")
  func calls() throws -> Value? {
    try session.call("accumulate", arguments: [Tensor<Float>([1, 2])]).items?[1]
  }
  #expect(try [calls(), calls()] == [.int(1), .int(2)])
  try session.reset()
  #expect(try calls() == .int(1))
}

@Test func rewindsAndForks() throws {
  let model = try Model(contentsOf: testdata("models/toolbox.ptl"))
  func calls(_ session: Session) throws -> Value? {
    try session.call("accumulate", arguments: [Tensor<Float>([1, 2])]).items?[1]
  }
  let (session, fork) = try (Session(model), Session(model))
  #expect(try calls(session) == .int(1))
  let snapshot = try session.save()
  #expect(try [calls(session), calls(session)] == [.int(2), .int(3)])
  try session.restore(snapshot)
  try fork.restore(snapshot)
  #expect(try [calls(session), calls(fork)] == [.int(2), .int(2)])
  expectError(.invalidArgument, "another model") { try start("toolbox.ptl").restore(snapshot) }
}

@Test func showsLayers() throws {
  struct Seen: Error { let step: Value }
  let model = try Model(contentsOf: testdata("models/toolbox.ptl"))
  #expect(try "\(model.weights())".contains("linear"))
  let session = try Session(model)
  let input = try Tensor<Float>([1, 2, 3])
  try session.setWatcher { throw Seen(step: $0) }
  expectError(.modelRaised, "result_module") { try session.call("project", arguments: [input]) }
  try session.setWatcher(nil)
  _ = try session.call("project", arguments: [input])
}

@Test func sharesAModelBetweenTasks() async throws {
  let model = try Model(contentsOf: testdata("models/toolbox.ptl"))
  let shared = try Session(model)
  let input = try Tensor<Float>([1])
  try await withThrowingTaskGroup(of: Void.self) { group in
    for scale in 0..<32 {
      group.addTask {
        let session = try scale.isMultiple(of: 2) ? shared : Session(model)
        let result = try await session.forward(input, scale).tensor(of: Float.self)
        #expect(Array(result) == [Float(3 * scale)])
      }
    }
    try await group.waitForAll()
  }
}

/// The delays put the cancellation before, at and after the start of the call.
@Test(.timeLimit(.minutes(1))) func honoursCancellation() async throws {
  let session = try start("toolbox.ptl")
  for delay in 0..<300 {
    let task = Task { try await session.call("count", arguments: [Int.max]) }
    usleep(UInt32(delay))
    task.cancel()
    await #expect(throws: CancellationError.self) { try await task.value }
    #expect(try await session.call("count", arguments: [4]) == .int(1))
  }
}

@Test(.timeLimit(.minutes(1))) func cancellingAWaitingCallSparesTheRunningOne() async throws {
  let session = try start("toolbox.ptl")
  let running = Task { try await session.call("count", arguments: [Int.max]) }
  try await Task.sleep(nanoseconds: 100_000_000)
  let waiting = Task { try await session.call("count", arguments: [Int.max]) }
  try await Task.sleep(nanoseconds: 20_000_000)
  waiting.cancel()
  await #expect(throws: CancellationError.self) { try await waiting.value }

  running.cancel()
  await #expect(throws: CancellationError.self) { try await running.value }
}

@Test(.timeLimit(.minutes(1))) func cancelEndsTheRunningCall() async throws {
  let session = try start("toolbox.ptl")
  let canceller = Task {
    while true {
      try await Task.sleep(nanoseconds: 1_000_000)
      session.cancel()
    }
  }
  defer { canceller.cancel() }
  let error = await #expect(throws: MrtError.self) {
    try await session.call("count", arguments: [Int.max])
  }
  #expect(error?.code == .cancelled)
}
