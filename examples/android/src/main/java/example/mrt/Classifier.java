package example.mrt;

import android.content.res.AssetManager;
import java.io.IOException;
import mrt.Assets;
import mrt.DType;
import mrt.Frame;
import mrt.FrameTransform;
import mrt.Model;
import mrt.Mrt;
import mrt.Session;
import mrt.Tensor;
import mrt.Value;

/** Reads the digit in the middle of a frame. One thread at a time may classify. */
public final class Classifier implements AutoCloseable {
  private final Session session;
  private final Tensor input = Tensor.zeros(DType.FLOAT32, 1, 1, 8, 8);
  private final FrameTransform transform =
      new FrameTransform()
          .setFit(FrameTransform.Fit.CROP)
          .setFilter(FrameTransform.Filter.ANTIALIASED);

  public Classifier(AssetManager assets) throws IOException {
    try (Model model = Assets.load(assets, "digits.ptl")) {
      session = model.newSession();
    }
  }

  public long classify(Frame frame) {
    try (Value scores = session.forward(transform.apply(frame, input));
        Value best = Mrt.callOperator("aten::argmax", scores)) {
      return best.asTensor().toLongArray()[0];
    }
  }

  public void trim() {
    session.trim();
  }

  @Override
  public void close() {
    session.close();
    input.close();
  }
}
