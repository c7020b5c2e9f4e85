import Foundation
import Mrt
import Testing

private func echo(_ value: some ValueConvertible) throws -> Value {
  try start("toolbox.ptl").call("echo", arguments: [value])
}

@Test func everyKindSurvivesACall() throws {
  let value = Value.tuple([
    .none, .bool(true), .int(.min), .float(-0.5), .complex(real: 1, imaginary: -2),
    .string("a\0é🙂"), .string(""), .device("cpu"), try Tensor<Int16>([1, 2]).mrtValue, .list([]),
    .dict([.init(.int(2), .string("two")), .init(.int(1), .none)]),
    .object(className: "__torch__.Box", attributes: [.init("größe", .int(3))]),
    .enumMember(className: "__torch__.Side", value: .string("l")),
  ])
  #expect(try echo(value) == value)
}

@Test func convertsSwiftTypes() throws {
  let result = try echo(["b": [1.5, nil], "a": []])
  #expect(result.items == [.list([]), .list([.float(1.5), .none])])
  #expect(result["a"] == .list([]) && result["c"] == nil)
  expectError(.invalidArgument, "dict") { try result.tensor(of: Float.self) }
}

@Test func namedTuplesKeepTheirNames() throws {
  let inputs = try #require(Value(contentsOf: testdata("models/language.inputs.pt")).items)
  let summary = try #require(start("language.pt").call("forward", arguments: inputs).items?[1])
  #expect(summary["total"] == .float(226))
  #expect(try Array(#require(summary["largest"]).tensor(of: Float.self)) == [101])
}

@Test func nestingIsBounded() throws {
  func nest(_ depth: Int) -> Value { (0..<depth).reduce(Value.none) { item, _ in .list([item]) } }
  #expect(try echo(nest(190)) == nest(190))
  expectError(.limitExceeded, "nested") { try echo(nest(300)) }
}

@Test func readsEveryDType() throws {
  let values = try Value(contentsOf: testdata("models/values.pt"))
  let grids = try #require(values["dtypes"]?.items)
  let numbers: [Float] = [0, 1, 2, 3, 4, 5]
  #expect(try echo(grids[0]).tensor(of: Float16.self).map { Float($0) } == numbers)
  #expect(try echo(grids[1]).tensor(of: BFloat16.self).map { Float($0) } == numbers)
  #expect(try Array(echo(grids[2]).tensor(of: Bool.self)) == numbers.map { $0 > 0 })
  #expect(try Tensor(numbers, shape: [2, 3]).converted(to: BFloat16.self).mrtValue == grids[1])
  expectError(.invalidArgument, "complex64[2, 3]") { try grids[3].tensor(of: Float.self) }

  let transposed = try #require(values["views"]?.items?[0]).tensor(of: Float.self)
  #expect(Array(transposed) == [0, 3, 1, 4, 2, 5])

  let quantized = try AnyTensor(
    quantizing: Tensor<Int8>([1, 3, 5, 14, 18, 22], shape: [2, 3]).untyped,
    as: .init(scales: [0.5, 0.25], zeroPoints: [1, 2], axis: 0))
  #expect(try echo(quantized) == values["per_channel"])
  #expect(try Array(Tensor<Float>(quantized.converted(to: .float32))) == numbers)
}

@Test func checksShapes() throws {
  expectError(.invalidArgument, "[2, 2]") { try Tensor<Float>([1, 2, 3], shape: [2, 2]) }
  expectError(.invalidArgument, "[2]") { try Tensor<Float>([], shape: [2]) }
  #expect(throws: MrtError.self) { try Tensor<Float>(shape: [-1]) { _ in } }
  #expect(try echo(Tensor<Float>([], shape: [0, 3])).tensor(of: Float.self).isEmpty)
  #expect(try Tensor<Double>([7], shape: []).count == 1)
}

@Test func borrowsMemoryUntilItIsDone() throws {
  let memory = UnsafeMutableBufferPointer<Float>.allocate(capacity: 2)
  defer { memory.deallocate() }
  memory.initialize(repeating: 1)
  let released = DispatchSemaphore(value: 0)
  do {
    let tensor = try Tensor(borrowing: UnsafeBufferPointer(memory), shape: [2]) {
      released.signal()
    }
    memory[1] = 2
    #expect(try start("toolbox.ptl").forward(tensor).tensor() == Tensor<Float>([6, 12]))
    #expect(released.wait(timeout: .now()) == .timedOut)
    withExtendedLifetime(tensor) {}
  }
  #expect(released.wait(timeout: .now()) == .success)
}

@Test func aModelCannotChangeItsArgument() throws {
  let input = try Tensor<Float>([1, 2])
  let result = try start("bindings.ptl").call("scribble", arguments: [input])
  #expect(try result.tensor() == Tensor<Float>([2, 3], shape: [1, 2]))
  #expect(try input == Tensor([1, 2]))
}

@Test func resultsAreRowMajor() throws {
  let picture = try Tensor((0..<12).map(Float.init), shape: [1, 3, 2, 2])
  #expect(try start("bindings.ptl").call("channels_last", arguments: [picture]).tensor() == picture)
}
