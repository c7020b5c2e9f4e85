package mrt;

import java.util.Objects;

/**
 * How a frame becomes a tensor. By default, it is stretched bilinearly, and gives RGB from 0 to 1.
 * Each setter returns this transform. Any number of threads may use one that none is changing.
 */
public final class FrameTransform {
  /** How to scale. */
  public enum Fit {
    /** To just that size. */
    STRETCH,
    /** In proportion, to cover it. */
    CROP,
    /** In proportion, to lie inside it. */
    LETTERBOX
  }

  /** How pixels are mixed. */
  public enum Filter {
    /** Of four pixels, as OpenCV's INTER_LINEAR. */
    BILINEAR,
    /** Of all that a pixel covers, as PIL and torchvision. */
    ANTIALIASED,
    /** The one under a pixel's centre. */
    NEAREST
  }

  private int[] region = {0, 0, 0, 0};
  private Fit fit = Fit.STRETCH;
  private int fitWidth;
  private int fitHeight;
  private Filter filter = Filter.BILINEAR;
  private int padding;
  private double[][] meansAndDeviations = {{0}, {1}};
  private boolean isBlueFirst;
  private boolean hasChannelsLast;

  /** Makes the default. */
  public FrameTransform() {}

  /** Uses only this part of the upright frame. A size of 0 by 0 means all of it. */
  public FrameTransform setRegion(int left, int top, int width, int height) {
    region = new int[] {left, top, width, height};
    return this;
  }

  /** Scales to fit the tensor. */
  public FrameTransform setFit(Fit fit) {
    return setFit(fit, 0, 0);
  }

  /** Scales to fit another size. The result is centred on the tensor, and cut or padded. */
  public FrameTransform setFit(Fit fit, int width, int height) {
    this.fit = Objects.requireNonNull(fit);
    fitWidth = width;
    fitHeight = height;
    return this;
  }

  /** Chooses how pixels are mixed. */
  public FrameTransform setFilter(Filter filter) {
    this.filter = Objects.requireNonNull(filter);
    return this;
  }

  /** Sets the colour around a letterbox, as 0xRRGGBB. Any alpha is ignored. */
  public FrameTransform setPadding(int color) {
    padding = color & 0xffffff;
    return this;
  }

  /** An element is {@code (byte / 255 - mean) / deviation}. Each array has 1 or 3 numbers. */
  public FrameTransform setNormalization(float[] means, float[] deviations) {
    if (means.length != deviations.length) {
      throw new MrtException.InvalidArgument("each mean needs one deviation");
    }
    double[][] widened = new double[2][means.length];
    for (int i = 0; i < means.length; ++i) {
      widened[0][i] = means[i];
      widened[1][i] = deviations[i];
    }
    meansAndDeviations = widened;
    return this;
  }

  /** Sets whether the channels are BGR, and whether the shape is [1, height, width, channels]. */
  public FrameTransform setChannels(boolean blueFirst, boolean last) {
    isBlueFirst = blueFirst;
    hasChannelsLast = last;
    return this;
  }

  /** Fills a tensor of FLOAT32 or UINT8, of shape [1, 3 or 1, height, width], and returns it. */
  public Tensor apply(Frame frame, Tensor tensor) {
    long view = tensor.newView();
    try (Handles handles = new Handles()) {
      synchronized (frame) {
        handles.describe(frame);
        CApi.mrt_image_to_tensor(handles.image[0], handles.transform[0], view);
      }
      return tensor;
    } finally {
      CApi.mrt_value_release(view);
    }
  }

  /** Returns the left, top, width and height of the frame in such a tensor, to map boxes back. */
  public long[] placement(Frame frame, int width, int height) {
    long[][] area = new long[4][1];
    try (Handles handles = new Handles()) {
      handles.describe(frame);
      long image = handles.image[0];
      CApi.mrt_image_placement(
          image, handles.transform[0], width, height, area[0], area[1], area[2], area[3]);
    }
    return new long[] {area[0][0], area[1][0], area[2][0], area[3][0]};
  }

  private final class Handles implements AutoCloseable {
    final long[] image = {0};
    final long[] transform = {0};

    void describe(Frame frame) {
      frame.describe(image);
      CApi.mrt_transform_new(transform);
      long made = transform[0];
      double[][] numbers = meansAndDeviations;
      CApi.mrt_transform_set_region(made, region[0], region[1], region[2], region[3]);
      CApi.mrt_transform_set_fit(made, fit.ordinal(), fitWidth, fitHeight);
      CApi.mrt_transform_set_filter(made, filter.ordinal());
      CApi.mrt_transform_set_padding(made, padding);
      CApi.mrt_transform_set_normalization(made, numbers[0], numbers[1], numbers[0].length);
      CApi.mrt_transform_set_channels(made, isBlueFirst, hasChannelsLast);
    }

    @Override
    public void close() {
      CApi.mrt_image_release(image[0]);
      CApi.mrt_transform_release(transform[0]);
    }
  }
}
