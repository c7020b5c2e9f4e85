import Foundation
import Mrt

/// Reads the digit in the middle of a frame. One thread at a time may classify.
final class Classifier {
  let session: Session
  private var transform = FrameTransform()
  private var input: Tensor<Float>

  init(model: URL) throws {
    session = try Session(Model(contentsOf: model))
    input = try Tensor(shape: [1, 1, 8, 8]) { _ in }
    transform.fit = .crop
    transform.filter = .antialiased
  }

  func classify(_ frame: Frame) throws -> Int64 {
    try transform.apply(to: frame, into: &input)
    return try callOperator("aten::argmax", session.forward(input)).tensor(of: Int64.self)[0]
  }
}
