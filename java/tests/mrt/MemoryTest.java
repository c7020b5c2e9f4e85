package mrt;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.junit.Test;
import org.pytorch.IValue;

/** Nothing here asks for a garbage collection. */
public class MemoryTest {
  private static final int CALLS = 100_000;

  /** Keeping the inputs and results of all calls would take 3 GB. */
  private final float[] elements = new float[8192];

  private final Session toolbox = Testing.start("toolbox.ptl");

  private static long residentMegabytes() throws IOException {
    for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
      if (line.startsWith("VmRSS:")) {
        return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
      }
    }
    throw new AssertionError("no VmRSS");
  }

  /** Compares the peak of the whole run with that of its first fifth. */
  private static void assertFlat(int count, long slackMegabytes, IntConsumer action)
      throws IOException {
    long early = 0;
    long peak = 0;
    for (int i = 0; i < count; ++i) {
      action.accept(i);
      if (i % (count / 200) == 0) {
        peak = Math.max(peak, residentMegabytes());
        early = i <= count / 5 ? peak : early;
      }
    }
    assertTrue(early + " MB became " + peak, peak - early <= slackMegabytes);
  }

  private Tensor input(int call) {
    return Testing.vector(Arrays.copyOf(elements, 1 + call * 37 % elements.length));
  }

  @Test
  public void whenAllIsClosed() throws IOException {
    // A handle that leaked from these calls would hold on to a tensor.
    assertFlat(
        CALLS,
        32,
        call -> {
          try (Value input = Value.tuple(Value.list(input(call)), Value.of("text"));
              Value result = toolbox.call("echo", input)) {
            assertEquals("text", result.get(1).asString());
            assertThrows(MrtException.class, () -> toolbox.forward(input));
          }
        });
  }

  @Test
  public void whenNothingIsClosed() throws IOException {
    assertFlat(CALLS, 96, call -> toolbox.forward(input(call)).asTensor().buffer());
  }

  @Test
  public void whenBuffersAreDropped() throws IOException {
    assertFlat(
        CALLS,
        96,
        call -> toolbox.forward(Tensor.wrap(ByteBuffer.allocateDirect(8192), DType.INT8, 8192)));
  }

  @Test
  public void throughPyTorchsApi() throws IOException {
    org.pytorch.Module module = org.pytorch.Module.load(Testing.file("toolbox.ptl").getPath());
    long[] shape = {elements.length};
    assertFlat(
        CALLS, 96,
        call -> module.forward(IValue.from(org.pytorch.Tensor.fromBlob(elements, shape))));
  }

  @Test
  public void whenEachCallHasANewThread() throws IOException {
    Session session = Testing.start("bindings.ptl");
    Tensor picture = Tensor.of(new float[3 * 128 * 128], 1, 3, 128, 128);
    assertFlat(
        1000,
        32,
        call -> {
          Thread thread = new Thread(() -> session.forward(picture).close());
          thread.start();
          while (thread.isAlive()) {
            Thread.yield();
          }
        });
  }
}
