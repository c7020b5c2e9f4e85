import Mrt
import Testing

@Test func aFrameIsTurnedAndPaddedIntoATensorThatNoCopySees() throws {
  // A red pixel beside a blue one, and then a gap.
  let bytes: [UInt8] = [0, 0, 255, 0, 255, 0, 0, 0, 9, 9]
  try bytes.withUnsafeBytes {
    var frame = Frame(format: .bgra, width: 2, height: 1, planes: [.init($0, rowStride: 10)])
    frame.turn = 90
    var transform = FrameTransform()
    (transform.fit, transform.padding, transform.hasChannelsLast) = (.letterbox, 0x010203, true)
    var tensor = try Tensor<UInt8>(shape: [2, 3, 3]) { _ in }
    let before = tensor
    try transform.apply(to: frame, into: &tensor)
    #expect(Array(tensor) == [1, 2, 3, 255, 0, 0, 1, 2, 3, 1, 2, 3, 0, 0, 255, 1, 2, 3])
    #expect(before.allSatisfy { $0 == 0 })
    #expect(
      try transform.placement(of: frame, width: 3, height: 2)
        == .init(left: 1, top: 0, width: 1, height: 2))

    frame.height = 2
    expectError(.invalidArgument, "plane") { try transform.apply(to: frame, into: &tensor) }
  }
}
