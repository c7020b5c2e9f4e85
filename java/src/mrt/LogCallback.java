package mrt;

/** Takes what would go to logcat on Android, and elsewhere to standard error. */
public interface LogCallback {
  /** What a line is. */
  enum Level {
    /** What a model prints. */
    INFO,
    /** One of {@link Model#warnings}. */
    WARNING
  }

  /** Called on the thread of a load or a call. */
  void write(Level level, String line);
}
