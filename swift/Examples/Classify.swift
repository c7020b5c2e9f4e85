import Foundation
import Mrt

@main struct Classify {
  static func main() async throws {
    let drawing = [
      "  ####  ", "     #  ", "    ##  ", "  ##### ",
      "   ##   ", "   #    ", "  ##    ", "  #     ",
    ]
    let pixels = drawing.joined().map { $0 == "#" ? Float(0) : 1 }

    let model = try Model(contentsOf: URL(fileURLWithPath: CommandLine.arguments[1]))
    let session = try Session(model)
    let input = try Tensor(pixels, shape: [1, 1, 8, 8])
    let scores = try await session.forward(input).tensor(of: Float.self)
    print("class", scores.indices.max { scores[$0] < scores[$1] }!)
  }
}
