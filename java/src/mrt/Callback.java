package mrt;

/** Java code that mrt calls. The arguments are those of the C callback, after its user data. */
abstract class Callback {
  /** What the callback that failed last on this thread threw. */
  private static final ThreadLocal<Throwable> FAILURE = new ThreadLocal<>();

  abstract void run(long first, long second, long third, long fourth) throws Exception;

  /** Returns the user data for C, which {@code CApi.Unpinner()} releases. */
  final long pin() {
    return CApi.Pin(this);
  }

  /** No exception may pass through C, so it becomes the cause of the error that comes out. */
  int invoke(long first, long second, long third, long fourth) {
    try {
      run(first, second, third, fourth);
      return CApi.MRT_OK;
    } catch (Throwable failure) {
      FAILURE.set(failure);
      CApi.SetLastError(failure.toString().replace('\0', ' '));
      return CApi.MRT_ERROR_MODEL_RAISED;
    }
  }

  static Throwable takeFailure() {
    Throwable failure = FAILURE.get();
    FAILURE.remove();
    return failure;
  }

  static String textAt(long address) {
    return Text.decode(CApi.TextAt(address));
  }

  /** Reads a handle that is only lent. */
  static Value valueAt(long handle) {
    long[] share = {0};
    CApi.mrt_value_share(handle, share);
    return ValueReader.take(share[0]);
  }

  /** One that cannot fail in C. An exception from it is uncaught, as one from any listener is. */
  abstract static class Listener extends Callback {
    @Override
    final int invoke(long first, long second, long third, long fourth) {
      if (super.invoke(first, second, third, fourth) != CApi.MRT_OK) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler().uncaughtException(thread, takeFailure());
      }
      return CApi.MRT_OK;
    }
  }
}
