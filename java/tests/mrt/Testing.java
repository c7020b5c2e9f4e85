package mrt;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.function.ThrowingRunnable;

final class Testing {
  private Testing() {}

  static File file(String name) {
    return new File("testdata/models", name);
  }

  /** The model is closed before its session is used. */
  static Session start(String name) {
    try (Model model = Model.load(file(name))) {
      return model.newSession(1);
    }
  }

  static Tensor vector(float... elements) {
    return Tensor.of(elements, elements.length);
  }

  static ByteBuffer direct(int size) {
    return ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
  }

  static void assertFloats(Value actual, float... expected) {
    assertArrayEquals(expected, actual.asTensor().toFloatArray(), 0);
  }

  static void assertFails(Class<? extends Exception> type, String text, ThrowingRunnable action) {
    String message = assertThrows(type, action).getMessage();
    assertTrue(message, message.contains(text));
  }

  static boolean isCollected(WeakReference<?> reference) throws InterruptedException {
    for (int i = 0; i < 10 && reference.get() != null; ++i) {
      System.gc();
      Thread.sleep(10);
    }
    return reference.get() == null;
  }
}
