package mrt;

import java.util.Arrays;
import java.util.Random;

/** What needs no model. */
public final class Mrt {
  private static final Random SEEDS = new Random();

  private Mrt() {}

  /** Returns the library's version, as "major.minor.patch". */
  public static String version() {
    return CApi.mrt_version();
  }

  /**
   * Runs one of PyTorch's operators, such as "aten::softmax". A name without an overload means the
   * first that fits the arguments. A result may be a view of an argument, and several are a tuple.
   */
  public static Value callOperator(String name, Value... arguments) {
    long[] handles = ValueWriter.write(Arrays.asList(arguments));
    long[] result = {0};
    try {
      CApi.mrt_call_operator(name, handles, handles.length, SEEDS.nextLong(), result);
    } finally {
      ValueWriter.release(handles);
    }
    return ValueReader.take(result[0]);
  }
}
