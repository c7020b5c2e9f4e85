#if canImport(CoreVideo)
  import CoreVideo

  extension Frame {
    /// Locks a pixel buffer of 32BGRA, 32RGBA, OneComponent8 or bi-planar 420, and lends its frame.
    public static func reading<Result>(_ buffer: CVPixelBuffer, _ body: (Frame) throws -> Result)
      throws -> Result
    {
      try require(
        CVPixelBufferLockBaseAddress(buffer, .readOnly) == kCVReturnSuccess,
        "the pixel buffer cannot be locked")
      defer { CVPixelBufferUnlockBaseAddress(buffer, .readOnly) }
      return try body(Frame(locked: buffer))
    }

    private init(locked buffer: CVPixelBuffer) throws {
      let type = CVPixelBufferGetPixelFormatType(buffer)
      let isFullRange = type == kCVPixelFormatType_420YpCbCr8BiPlanarFullRange
      let format: PixelFormat =
        switch type {
        case kCVPixelFormatType_32BGRA: .bgra
        case kCVPixelFormatType_32RGBA: .rgba
        case kCVPixelFormatType_OneComponent8: .gray
        case kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange,
          kCVPixelFormatType_420YpCbCr8BiPlanarFullRange:
          .nv12
        default: throw MrtError(.unsupported, "pixel buffers of the type \(type) are not supported")
        }
      func plane(_ start: UnsafeMutableRawPointer?, rowStride: Int, rows: Int) -> Plane {
        Plane(.init(start: start, count: start == nil ? 0 : rowStride * rows), rowStride: rowStride)
      }
      let height = CVPixelBufferGetHeight(buffer)
      let planes =
        CVPixelBufferIsPlanar(buffer)
        ? (0..<CVPixelBufferGetPlaneCount(buffer)).map {
          plane(
            CVPixelBufferGetBaseAddressOfPlane(buffer, $0),
            rowStride: CVPixelBufferGetBytesPerRowOfPlane(buffer, $0),
            rows: CVPixelBufferGetHeightOfPlane(buffer, $0))
        }
        : [
          plane(
            CVPixelBufferGetBaseAddress(buffer), rowStride: CVPixelBufferGetBytesPerRow(buffer),
            rows: height)
        ]
      self.init(
        format: format, width: CVPixelBufferGetWidth(buffer), height: height, planes: planes)

      let attachments = CVBufferGetAttachments(buffer, .shouldPropagate) as? [String: Any]
      let matrix = attachments?[kCVImageBufferYCbCrMatrixKey as String] as? String
      yuvEncoding =
        matrix == kCVImageBufferYCbCrMatrix_ITU_R_709_2 as String
        ? (isFullRange ? .bt709Full : .bt709Video) : (isFullRange ? .bt601Full : .bt601Video)
    }
  }
#endif
