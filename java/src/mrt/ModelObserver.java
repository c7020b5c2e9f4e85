package mrt;

/** Hears of each load and call. */
public interface ModelObserver {
  /** What has happened. */
  enum Event {
    /** A load has begun. */
    LOAD_STARTED,
    /** It has succeeded. */
    LOAD_ENDED,
    /** It has failed. */
    LOAD_FAILED,
    /** A call has begun. */
    CALL_STARTED,
    /** It has succeeded. */
    CALL_ENDED,
    /** It has failed. */
    CALL_FAILED
  }

  /**
   * Called on the thread of the event, with a dict. Loads have "name", "size" and "extra_files",
   * and calls "name" and "method". Ends and failures add "milliseconds", and failures "status" and
   * "error".
   */
  void onEvent(Event event, Value details);
}
