package mrt;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Makes a {@link Callback} of each of the interfaces that users implement. */
final class Relays {
  private Relays() {}

  static Callback ofLog(LogCallback log) {
    return new Callback.Listener() {
      @Override
      void run(long level, long line, long third, long fourth) {
        log.write(LogCallback.Level.values()[(int) level], textAt(line));
      }
    };
  }

  static Callback ofObserver(ModelObserver observer) {
    return new Callback.Listener() {
      @Override
      void run(long event, long details, long third, long fourth) {
        observer.onEvent(ModelObserver.Event.values()[(int) event], valueAt(details));
      }
    };
  }

  static Callback ofProfiler(Profiler profiler) {
    return new Callback.Listener() {
      @Override
      void run(long name, long arguments, long start, long end) {
        profiler.onOperator(textAt(name), textAt(arguments), start, end);
      }
    };
  }

  static Callback ofWatcher(Watcher watcher) {
    return new Callback() {
      @Override
      void run(long step, long second, long third, long fourth) throws Exception {
        watcher.onStep(valueAt(step));
      }
    };
  }

  static Callback ofOperator(CustomOperator operator) {
    return new Callback() {
      @Override
      void run(long arguments, long argumentCount, long results, long resultCount)
          throws Exception {
        List<Value> given = new ArrayList<>();
        while (given.size() < argumentCount) {
          given.add(valueAt(CApi.HandleAt(arguments, given.size())));
        }
        try (Value all = Value.list(given);
            Value result = operator.run(all.items().toArray(new Value[0]))) {
          if (resultCount > 0) {
            fill(results, resultCount, result);
          }
        }
      }
    };
  }

  static Callback ofWeights(WeightCallback callback) {
    return new Callback() {
      @Override
      void run(long name, long weight, long replacement, long fourth) throws Exception {
        try (Tensor original = valueAt(weight).asTensor();
            Tensor chosen = callback.replace(textAt(name), original)) {
          if (chosen != null) {
            fill(replacement, 1, chosen);
          }
        }
      }
    };
  }

  static Callback ofProgress(Conversion.Progress progress) {
    return new Callback() {
      @Override
      void run(long stage, long done, long total, long fourth) throws Exception {
        progress.onProgress(textAt(stage), done, total);
      }
    };
  }

  static Callback ofStream(OutputStream stream) {
    return new Callback() {
      @Override
      void run(long data, long size, long third, long fourth) throws IOException {
        final int chunk = 1 << 20;
        for (long done = 0; done < size; done += chunk) {
          stream.write(Memory.bytes(data + done, Math.min(size - done, chunk)));
        }
      }
    };
  }

  private static void fill(long handles, long count, Value result) {
    List<Value> values = count == 1 ? Collections.singletonList(result) : result.items();
    if (values.size() != count) {
      throw new IllegalArgumentException("expected a tuple of " + count + ", but got " + result);
    }
    long[] written = ValueWriter.write(values);
    for (int i = 0; i < written.length; ++i) {
      CApi.SetHandleAt(handles, i, written[i]);
    }
  }
}
