/// A camera frame or a bitmap, in memory that must stay valid for as long as it is used.
public struct Frame {
  /// Strides count bytes, and 0 means no gaps. The last row needs no padding.
  public struct Plane {
    public var bytes: UnsafeRawBufferPointer
    public var rowStride: Int
    public var pixelStride: Int

    public init(_ bytes: UnsafeRawBufferPointer, rowStride: Int = 0, pixelStride: Int = 0) {
      self.bytes = bytes
      self.rowStride = rowStride
      self.pixelStride = pixelStride
    }
  }

  public var format: PixelFormat
  /// Of the pixels as they are stored.
  public var width: Int, height: Int
  public var planes: [Plane]
  /// The clockwise turn that makes it upright, in degrees: a multiple of 90.
  public var turn = 0
  /// Whether left and right are swapped after that.
  public var isMirrored = false
  public var yuvEncoding = YuvEncoding.bt601Video

  public init(format: PixelFormat, width: Int, height: Int, planes: [Plane]) {
    self.format = format
    self.width = width
    self.height = height
    self.planes = planes
  }

  func makeHandle() throws -> ImageHandle {
    let handle = try ImageHandle.new(
      format: format, width: Int32(clamping: width), height: Int32(clamping: height))
    for (index, plane) in planes.enumerated() {
      try require(plane.rowStride >= 0 && plane.pixelStride >= 0, "a stride cannot be negative")
      try handle.setPlane(
        index: Int32(clamping: index), data: plane.bytes.baseAddress, size: plane.bytes.count,
        rowStride: plane.rowStride, pixelStride: plane.pixelStride)
    }
    try handle.setOrientation(degrees: Int32(clamping: turn), mirror: isMirrored)
    try handle.setYuvEncoding(encoding: yuvEncoding)
    return handle
  }
}
