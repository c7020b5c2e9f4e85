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

  /** A figure on the session's memory. */
  public enum Statistic {
    /** Bytes in tensors, those of open results too. */
    LIVE_BYTES,
    /** The most that there have been. */
    PEAK_LIVE_BYTES,
    /** Bytes that are kept for later calls. */
    CACHED_BYTES,
    /** Times that the system was asked for a tensor's memory. */
    SYSTEM_ALLOCATIONS
  }

  private final Handle handle;
  private final Object profilerLock = new Object();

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

  /** Returns a copy of an attribute, by a dotted name such as "encoder.gain". */
  public Value getAttribute(String name) {
    long[] value = {0};
    long session = handle.acquire();
    try {
      CApi.mrt_session_get_attribute(session, name, value);
    } finally {
      handle.release();
    }
    return ValueReader.take(value[0]);
  }

  /** Gives an attribute a copy of the value, in this session alone and until it is reset. */
  public void setAttribute(String name, Value value) {
    long[] handles = {};
    long session = handle.acquire();
    try {
      handles = ValueWriter.write(Arrays.asList(value));
      CApi.mrt_session_set_attribute(session, name, handles[0]);
    } finally {
      ValueWriter.release(handles);
      handle.release();
    }
  }

  /** Sets who hears of each operator, or null. */
  public void setProfiler(Profiler listener) {
    long session = handle.acquire();
    try {
      synchronized (profilerLock) {
        long pinned = listener == null ? 0 : Relays.ofProfiler(listener).pin();
        Handle loan = pinned == 0 ? null : new Handle(Resource.Type.PIN, pinned, 0);
        CApi.mrt_session_set_profiler(session, pinned == 0 ? 0 : CApi.ProfilerRelay(), pinned);
        handle.replaceLoan(loan);
      }
    } finally {
      handle.release();
    }
  }

  /** Sets who sees each step, or null. With results, a step has copies of what it has made. */
  public void setWatcher(Watcher watcher, boolean withResults) {
    long session = handle.acquire();
    try {
      if (watcher == null) {
        CApi.mrt_session_set_watcher(session, false, 0, 0, 0);
      } else {
        long pinned = Relays.ofWatcher(watcher).pin();
        CApi.mrt_session_set_watcher(
            session, withResults, CApi.StepRelay(), CApi.Unpinner(), pinned);
      }
    } finally {
      handle.release();
    }
  }

  /** Returns a figure on the session's memory. */
  public long statistic(Statistic statistic) {
    long session = handle.acquire();
    try {
      long[] value = {0};
      CApi.mrt_session_statistic(session, statistic.ordinal(), value);
      return value[0];
    } finally {
      handle.release();
    }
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

  /** Puts the attributes that have been changed back to how the file has them. */
  public void reset() {
    long session = handle.acquire();
    try {
      CApi.mrt_session_reset(session);
    } finally {
      handle.release();
    }
  }

  /** Saves the attributes as they are now. No tensor is copied until a call writes to it. */
  public Snapshot save() {
    long session = handle.acquire();
    try {
      long[] snapshot = {0};
      CApi.mrt_session_save(session, snapshot);
      return new Snapshot(snapshot[0], TYPICAL_BYTES);
    } finally {
      handle.release();
    }
  }

  /** Goes back to a snapshot from any session of the same model. In a new session, that forks. */
  public void restore(Snapshot snapshot) {
    long saved = snapshot.handle.acquire();
    try {
      long session = handle.acquire();
      try {
        CApi.mrt_session_restore(session, saved);
      } finally {
        handle.release();
      }
    } finally {
      snapshot.handle.release();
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
