package mrt;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static mrt.Testing.assertFails;
import static mrt.Testing.assertFloats;
import static mrt.Testing.start;
import static mrt.Testing.vector;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

public class SessionTest {
  private static final Value FOR_EVER = Value.of(Long.MAX_VALUE);

  @Rule public final Timeout timeout = Timeout.seconds(120);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Session toolbox = start("toolbox.ptl");

  @After
  public void stopThreads() {
    threads.shutdown();
  }

  private static Throwable failureOf(Future<?> task) {
    return assertThrows(ExecutionException.class, task::get).getCause();
  }

  @Test
  public void survivesErrors() {
    assertFails(MrtException.NotFound.class, "absent", () -> toolbox.call("absent"));
    assertFails(MrtException.ModelRaised.class, "🙂", () -> toolbox.call("lookup", Value.of("🙂")));
    assertThrows(NullPointerException.class, () -> toolbox.call(null));
    assertThrows(NullPointerException.class, () -> toolbox.forward(vector(1), null));
    toolbox.setTimeout(10, MILLISECONDS);
    assertThrows(MrtException.DeadlineExceeded.class, () -> toolbox.call("count", FOR_EVER));
    toolbox.setTimeout(0, MILLISECONDS);
    toolbox.trim();
    assertFloats(toolbox.forward(vector(1), Value.of(10.0), Value.of(5)), 35);

    Session session = start("bindings.ptl");
    assertFails(
        MrtException.InvalidArgument.class, "embedding", () -> session.call("embed", vector(1)));
    assertFloats(session.call("embed", Tensor.of(new long[] {1}, 1)), 4, 5, 6, 7);
  }

  @Test
  public void keepsStateUntilReset() {
    toolbox.call("accumulate", vector(1, 2));
    assertFloats(toolbox.call("accumulate", vector(1, 2)).get(0), 4);
    toolbox.reset();
    assertFloats(toolbox.call("accumulate", vector(1, 2)).get(0), 2);
  }

  @Test
  public void rewindsAndForks() {
    try (Model model = Model.load(Testing.file("toolbox.ptl"));
        Session session = model.newSession();
        Session fork = model.newSession()) {
      session.call("accumulate", vector(1, 2));
      Snapshot snapshot = session.save();
      assertFloats(session.call("accumulate", vector(0, 10)).get(0), 12);
      session.restore(snapshot);
      fork.restore(snapshot);
      assertFails(
          MrtException.InvalidArgument.class, "another model", () -> toolbox.restore(snapshot));
      snapshot.close();
      assertFloats(session.call("accumulate", vector(0, 1)).get(0), 3);
      assertFloats(fork.call("accumulate", vector(0, 5)).get(0), 7);
      assertThrows(IllegalStateException.class, () -> session.restore(snapshot));
    }
  }

  @Test
  public void showsLayers() {
    try (Model model = Model.load(Testing.file("bindings.ptl"));
        Session session = model.newSession()) {
      assertEquals("conv", model.weights().get(0).get("layer").asString());
      List<Value> steps = new ArrayList<>();
      session.setWatcher(steps::add, true);
      session.call("embed", Tensor.of(new long[] {1}, 1));
      session.setWatcher(null, false);
      session.call("embed", Tensor.of(new long[] {2}, 1));
      Value last = steps.get(steps.size() - 1);
      assertEquals("embedding", last.get("layers").get(0).asString());
      assertFloats(last.get("results").get(0), 4, 5, 6, 7);
    }
  }

  @Test
  public void anotherThreadCancels() throws InterruptedException {
    Future<?> call = threads.submit(() -> toolbox.call("count", FOR_EVER));
    while (!call.isDone()) {
      toolbox.cancel();
      Thread.sleep(1);
    }
    assertTrue(failureOf(call) instanceof MrtException.Cancelled);
    assertEquals(1, toolbox.call("count", Value.of(4)).asLong());
  }

  @Test
  public void closedObjectsAreRefused() {
    Model model = Model.load(Testing.file("toolbox.ptl"));
    Tensor tensor = vector(1);
    for (int i = 0; i < 2; ++i) {
      model.close();
      Value.list(tensor).close();
    }
    assertFails(IllegalStateException.class, "model is closed", model::newSession);
    assertFails(IllegalStateException.class, "tensor is closed", tensor::toFloatArray);
    assertFails(IllegalStateException.class, "tensor is closed", tensor::buffer);
    assertFails(IllegalStateException.class, "tensor is closed", () -> toolbox.forward(tensor));

    Value result = toolbox.forward(vector(1));
    toolbox.close();
    toolbox.close();
    assertFails(IllegalStateException.class, "session is closed", toolbox::forward);
    assertFails(IllegalStateException.class, "session is closed", toolbox::cancel);
    assertFloats(result, 6);
  }

  @Test
  public void closingDuringCallsIsSafe() throws InterruptedException {
    for (int round = 0; round < 100; ++round) {
      Session session = start("toolbox.ptl");
      Tensor input = vector(new float[1 << 16]);
      Runnable callUntilClosed =
          () -> {
            while (true) {
              assertFloats(session.call("iterate", input, Value.of(20)), new float[1 << 16]);
            }
          };
      Future<?> first = threads.submit(callUntilClosed);
      Future<?> second = threads.submit(callUntilClosed);
      Thread.sleep(round % 5);
      threads.execute(round % 2 == 0 ? session::close : input::close);
      (round % 3 == 0 ? (Runnable) input::close : (Runnable) session::close).run();
      assertTrue(failureOf(first) instanceof IllegalStateException);
      assertTrue(failureOf(second) instanceof IllegalStateException);
    }
  }

  @Test
  public void threadsShareAModelAndATensor() throws Exception {
    Model model = Model.load(Testing.file("toolbox.ptl"));
    Tensor input = vector(1);
    List<Future<?>> tasks = new ArrayList<>();
    for (int i = 0; i < 16; ++i) {
      int scale = i;
      Session session = i % 2 == 0 ? toolbox : model.newSession(2);
      Runnable task =
          () -> {
            for (int call = 0; call < 500; ++call) {
              assertFloats(session.forward(input, Value.of(scale)), 3 * scale);
            }
          };
      tasks.add(threads.submit(task));
    }
    for (Future<?> task : tasks) {
      task.get();
    }
  }
}
