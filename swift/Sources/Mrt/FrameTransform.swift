/// How a frame becomes a tensor. By default, it is stretched bilinearly, and gives RGB from 0 to 1.
public struct FrameTransform: Sendable {
  /// A rectangle, in pixels.
  public struct Area: Sendable, Equatable {
    public var left: Int, top: Int, width: Int, height: Int

    public init(left: Int, top: Int, width: Int, height: Int) {
      (self.left, self.top, self.width, self.height) = (left, top, width, height)
    }
  }

  /// The part of the upright frame to use, or nil for all of it.
  public var region: Area?
  public var fit = FrameFit.stretch
  /// The size to fit, or nil for the tensor's. The result is centred on that, and cut or padded.
  public var size: (width: Int, height: Int)?
  public var filter = FrameFilter.bilinear
  /// The colour around a letterbox, as 0xRRGGBB.
  public var padding: Int32 = 0
  /// An element is `(byte / 255 - mean) / deviation`. Each has one number, or one for each channel.
  public var means: [Float] = [0], deviations: [Float] = [1]
  /// Whether the tensor's channels are BGR.
  public var isBlueFirst = false
  /// Whether the tensor's shape is `[1, height, width, channels]`.
  public var hasChannelsLast = false

  public init() {}

  /// Fills a tensor of `Float` or `UInt8` with the shape `[1, channels, height, width]`. It reuses
  /// the memory, unless another Swift value shares it. A model that has stored the tensor in an
  /// attribute sees the change.
  public func apply<Element>(to frame: Frame, into tensor: inout Tensor<Element>) throws {
    try tensor.untyped.makeUnique()
    try frame.makeHandle().toTensor(transform: makeHandle(), tensor: tensor.untyped.handle)
  }

  /// Where the upright frame, or its region, comes to lie in a tensor: for mapping boxes back.
  public func placement(of frame: Frame, width: Int, height: Int) throws -> Area {
    let area = try frame.makeHandle().placement(
      transform: makeHandle(), tensorWidth: Int32(clamping: width),
      tensorHeight: Int32(clamping: height))
    return Area(
      left: Int(area.left), top: Int(area.top), width: Int(area.width), height: Int(area.height))
  }

  private func makeHandle() throws -> TransformHandle {
    let handle = try TransformHandle.new()
    if let region {
      try handle.setRegion(
        left: Int32(clamping: region.left), top: Int32(clamping: region.top),
        width: Int32(clamping: region.width), height: Int32(clamping: region.height))
    }
    try handle.setFit(
      fit: fit, width: Int32(clamping: size?.width ?? 0), height: Int32(clamping: size?.height ?? 0)
    )
    try handle.setFilter(filter: filter)
    try handle.setPadding(color: padding)
    try require(means.count == deviations.count, "each mean needs one deviation")
    try handle.setNormalization(means: means, deviations: deviations, count: means.count)
    try handle.setChannels(blueFirst: isBlueFirst, last: hasChannelsLast)
    return handle
  }
}
