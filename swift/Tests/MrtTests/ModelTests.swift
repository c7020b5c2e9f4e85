import Foundation
import Mrt
import Testing

@Test(arguments: ["convnet.ptl", "convnet.pt", "convnet.ff", "convnet.opt.ptl"])
func matchesPyTorch(name: String) throws {
  let inputs = try #require(Value(contentsOf: testdata("models/convnet.inputs.pt")).items)
  let expected: Tensor<Float> = try Value(contentsOf: testdata("models/convnet.expected.pt"))
    .tensor()
  let session = try start(name)
  for isHalf in [false, true] {
    try session.setHalfPrecision(isHalf)
    let actual: Tensor<Float> = try session.call("forward", arguments: inputs).tensor()
    #expect(actual.shape == [2, 5])
    #expect(zip(actual, expected).allSatisfy { abs($0 - $1) < (isHalf ? 1e-2 : 1e-5) })
  }
}

@Test func keepsItsDataAlive() throws {
  var data = try Data([0]) + Data(contentsOf: testdata("models/toolbox.ptl"))
  let session = try Session(Model(data: data.dropFirst()))
  data.resetBytes(in: data.indices)
  #expect(try session.forward(Tensor<Float>([1, 2])).tensor() == Tensor<Float>([6, 12]))
}

@Test func describesItself() throws {
  let model = try Model(contentsOf: testdata("models/toolbox.ptl"))
  #expect(model.methods.first == "forward" && model.methods.contains("echo"))
  #expect(try model.signature(of: "count") == "count(turns: int) -> int")
  #expect(try model.extraFile(named: "model_name") == Data("toolbox".utf8))
  #expect(try model.extraFile(named: "absent") == nil)
}

@Test func loadsAConvertedModel() throws {
  var options = Model.Options()
  options.verifiesChecksums = true
  var data = try Data(contentsOf: testdata("mrt/v1_toolbox.mrt"))
  #expect(try Model(data: data, options: options).metadata["origin"] == "toolbox.ptl")
  data[data.count - 1] ^= 1
  expectError(.malformedFile, "checksum") { try Model(data: data, options: options) }
}

@Test func refusesBadFiles() throws {
  expectError(.io, "absent.ptl") { try start("absent.ptl") }
  expectError(.missingOperator, "example::scale") { try start("custom.ptl") }
  expectError(.invalidArgument, "file URL") { try Model(contentsOf: URL(string: "data:,")!) }
  let whole = try Data(contentsOf: testdata("models/toolbox.ptl"))
  for size in [0, 3, whole.count / 2] {
    #expect(throws: MrtError.self) { try Model(data: whole.prefix(size)) }
  }
}

@Test func followsOptions() throws {
  var options = Model.Options()
  options.operatorCheck = .whenReached
  let custom = try Session(Model(contentsOf: testdata("models/custom.ptl"), options: options))
  expectError(.missingOperator, "example::") { try custom.forward(Tensor<Float>([1, 2])) }

  options.limits[.sessionMemory] = 1000
  let small = try Session(Model(contentsOf: testdata("models/toolbox.ptl"), options: options))
  expectError(.limitExceeded, "1000") { try small.forward(Tensor<Float>(shape: [1000]) { _ in }) }
}
