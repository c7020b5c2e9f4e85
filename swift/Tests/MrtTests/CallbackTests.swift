import Foundation
import Mrt
import Testing

private final class Heard: @unchecked Sendable {
  private let lock = NSLock()
  private var stored: [String] = []

  var lines: [String] { lock.withLock { stored } }
  func add(_ line: String) { lock.withLock { stored.append(line) } }
}

private func start(_ name: String, _ options: Model.Options) throws -> Session {
  try Session(Model(contentsOf: testdata("models/" + name), options: options), threads: 1)
}

private func floats(_ value: Value) throws -> [Float] { Array(try value.tensor(of: Float.self)) }

@Test func anOperatorGetsDefaultsAndItsErrorEndsTheCall() throws {
  struct TooLarge: Error {}
  var options = Model.Options()
  options.operators["example::halves(Tensor x) -> (Tensor, Tensor)"] = {
    Value.tuple([$0[0], try Tensor<Float>([100]).mrtValue])
  }
  options.operators["example::scale(Tensor x, float factor=2.) -> Tensor"] = {
    if $0[1] == .float(10) { throw TooLarge() }
    return try callOperator("aten::mul", $0[0], $0[1])
  }
  let (session, x) = (try start("custom.ptl", options), try Tensor<Float>([3]))
  expectError(.modelRaised, "TooLarge") { try session.call("scale", arguments: [x]) }
  #expect(try floats(session.forward(x)) == [106])
}

@Test func theLogTheObserverAndTheProfilerHearOfLoadsAndCalls() throws {
  let heard = Heard()
  var options = Model.Options()
  options.log = { heard.add("\($0) \($1.prefix(6))") }
  options.observer = { event, _ in heard.add("\(event)") }
  let session = try start("settings.ptl", options)
  _ = try session.call("advance", arguments: [7])
  #expect(
    heard.lines == [
      "loadStarted", "warning the mo", "loadEnded", "callStarted", "info step 7", "callEnded",
    ])
  try session.setProfiler { name, _, _ in heard.add(name) }
  _ = try session.call("advance", arguments: [7])
  #expect(heard.lines.contains("aten::append.t"))
}

@Test func weightsAreReplacedAndAttributesAssigned() throws {
  var options = Model.Options()
  options.eval = true
  options.weightCallback = { name, _ in
    try name.hasSuffix("norm.weight") ? Tensor<Float>([0, 0]).untyped : nil
  }
  let session = try start("settings.pt", options)
  try session.setAttribute("voice.calls", to: Tensor<Float>([5], shape: []))
  #expect(try floats(session.forward(Tensor<Float>([1, 2]))) == [5, 5])
  #expect(try session.attribute("voice.gain") == .float(2))
}

@Test func aLoadEndsWithItsTaskOrItsTime() async throws {
  let url = testdata("models/convnet.pt")
  let task = Task {
    withUnsafeCurrentTask { $0?.cancel() }
    return try await Model.load(contentsOf: url)
  }
  await #expect(throws: CancellationError.self) { try await task.value }
  #expect(try await Model.load(contentsOf: url).methods == ["forward"])
  var options = Model.Options()
  options.timeout = 1e-9
  expectError(.deadlineExceeded, "load") { try Model(contentsOf: url, options: options) }
}

@Test func modelsAndValuesAreWritten() throws {
  let output = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString)
  defer { try? FileManager.default.removeItem(at: output) }
  let heard = Heard()
  var conversion = Conversion()
  conversion.metadata["version"] = "12"
  conversion.progress = { stage, _, _ in heard.add(stage) }
  try conversion.convert(testdata("models/convnet.ptl"), to: output)
  #expect(heard.lines.contains("writing"))
  #expect(try Model.inspect(contentsOf: output)["metadata"]?["version"] == .string("12"))

  let value = try Tensor<Float>([1, 2]).mrtValue
  try value.save(to: output, as: .npy)
  #expect(try Data(contentsOf: output) == value.data(as: .npy))
  #expect(try Value(contentsOf: output) == value)
}
