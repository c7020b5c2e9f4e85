import java.io.File;
import java.util.Arrays;
import mrt.Model;
import mrt.Session;
import mrt.Tensor;
import mrt.Value;
import org.pytorch.IValue;

/** Prints the nanoseconds of each kind of call, as overhead.c does. */
final class Overhead {
  private static final String MODEL = "testdata/models/toolbox.ptl";
  private static final int ROUNDS = 21;
  private static final int CALLS = 20_000;
  private static final float[] ELEMENTS = new float[16];
  private static final long[] SHAPE = {1, 16};

  private static long median(Runnable action) {
    long[] times = new long[ROUNDS];
    for (int round = 0; round < ROUNDS; ++round) {
      long start = System.nanoTime();
      for (int i = 0; i < CALLS; ++i) {
        action.run();
      }
      times[round] = (System.nanoTime() - start) / CALLS;
    }
    Arrays.sort(times);
    return times[ROUNDS / 2];
  }

  private static void report(
      String name, Runnable withInt, Runnable withTensor, Runnable withArray) {
    System.out.printf(
        "%s|%d|%d|%d%n", name, median(withInt), median(withTensor), median(withArray));
  }

  public static void main(String[] arguments) {
    Session session = Model.load(new File(MODEL)).newSession(1);
    Tensor tensor = Tensor.of(ELEMENTS, SHAPE);
    report(
        "Java",
        () -> session.call("count", Value.of(0)),
        () -> session.forward(tensor).close(),
        () -> {
          try (Tensor input = Tensor.of(ELEMENTS, SHAPE);
              Value output = session.forward(input)) {
            output.asTensor().toFloatArray();
          }
        });

    org.pytorch.PyTorchAndroid.setNumThreads(1);
    org.pytorch.Module module = org.pytorch.Module.load(MODEL);
    IValue blob = IValue.from(org.pytorch.Tensor.fromBlob(ELEMENTS, SHAPE));
    report(
        "org.pytorch",
        () -> module.runMethod("count", IValue.from(0)),
        () -> module.forward(blob),
        () -> {
          IValue input = IValue.from(org.pytorch.Tensor.fromBlob(ELEMENTS, SHAPE));
          module.forward(input).toTensor().getDataAsFloatArray();
        });
  }
}
