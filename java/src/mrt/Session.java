package mrt;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/**
 * A model's state, working memory and threads. Any thread may use one, and calls take turns; give
 * each thread its own to run in parallel.
 */
public final class Session implements AutoCloseable {
  /** A guess at its working memory, which hastens the collection of sessions that are dropped. */
  private static final long TYPICAL_BYTES = 4 << 20;

  private final Handle handle;

  Session(long session) {
    handle = new Handle(Resource.Type.SESSION, session, TYPICAL_BYTES);
  }

  /** Calls {@code forward}. */
  public Value forward(Value... arguments) {
    return call("forward", arguments);
  }

  /**
   * Calls a method. Arguments that have defaults may be left off the end. The result shares no
   * memory with them or with the model.
   */
  public Value call(String method, Value... arguments) {
    long[] handles = {};
    long[] result = {0};
    long session = handle.acquire();
    try {
      handles = ValueWriter.write(Arrays.asList(arguments));
      CApi.mrt_session_call(session, method, handles, handles.length, result);
    } finally {
      ValueWriter.release(handles);
      handle.release();
    }
    return ValueReader.take(result[0]);
  }

  /** Ends the running call, if there is one, before its next operator or loop turn. */
  public void cancel() {
    long session = handle.acquire();
    try {
      CApi.mrt_session_cancel(session);
    } finally {
      handle.release();
    }
  }

  /** Limits the time of each later call. 0, the default, means no limit. */
  public void setTimeout(long time, TimeUnit unit) {
    long session = handle.acquire();
    try {
      CApi.mrt_session_set_timeout(session, unit.toNanos(time) * 1e-9);
    } finally {
      handle.release();
    }
  }

  /** Seeds the random operators. The seed is 0 at first. */
  public void setSeed(long seed) {
    long session = handle.acquire();
    try {
      CApi.mrt_session_set_seed(session, seed);
    } finally {
      handle.release();
    }
  }

  /** Lets CPUs that have float16 arithmetic use it, which is faster and less exact. */
  public void setHalfPrecision(boolean allow) {
    long session = handle.acquire();
    try {
      CApi.mrt_session_set_half_precision(session, allow);
    } finally {
      handle.release();
    }
  }

  /** Lets results keep the layout that they were computed in. By default they are row-major. */
  public void setKeepStrides(boolean keep) {
    long session = handle.acquire();
    try {
      CApi.mrt_session_set_keep_strides(session, keep);
    } finally {
      handle.release();
    }
  }

  /** Puts the attributes that calls have changed back to how the file has them. */
  public void reset() {
    long session = handle.acquire();
    try {
      CApi.mrt_session_reset(session);
    } finally {
      handle.release();
    }
  }

  /** Returns the memory that is kept for later calls to the system. */
  public void trim() {
    long session = handle.acquire();
    try {
      CApi.mrt_session_trim(session);
    } finally {
      handle.release();
    }
  }

  /** Frees the session once the calls that have begun are done. Their results stay usable. */
  @Override
  public void close() {
    handle.close();
  }
}
