import CoreVideo
import Mrt
import XCTest

@testable import Digits

final class ClassifierTests: XCTestCase {
  func testReadsASevenFromAPixelBuffer() throws {
    let drawing = [
      "  ####  ", "     #  ", "    ##  ", "  ##### ", "   ##   ", "   #    ", "  ##    ",
      "  #     ",
    ]
    var levels: [UInt8] = drawing.joined().map { $0 == "#" ? 0 : 255 }
    let digit = try levels.withUnsafeMutableBytes {
      var buffer: CVPixelBuffer?
      CVPixelBufferCreateWithBytes(
        nil, 8, 8, kCVPixelFormatType_OneComponent8, $0.baseAddress!, 8, nil, nil, nil, &buffer)
      return try Frame.reading(XCTUnwrap(buffer), Classifier(model: Camera.model).classify)
    }
    XCTAssertEqual(digit, 7)
  }
}
