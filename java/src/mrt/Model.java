package mrt;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Verified, optimised code and its weights, which any number of sessions and threads may share. The
 * format of a file is told by its content. {@link Assets} loads from an APK.
 */
public final class Model implements AutoCloseable {
  /** A bound on what a model may use. */
  public enum Limit {
    /** Bytes of tensors made at load. By default, half the device's memory. */
    MODEL_MEMORY(CApi.MRT_LIMIT_MODEL_MEMORY),
    /** Bytes of each session's values and open results. By default, the same. */
    SESSION_MEMORY(CApi.MRT_LIMIT_SESSION_MEMORY),
    /** Calls inside each other. */
    CALL_DEPTH(CApi.MRT_LIMIT_CALL_DEPTH),
    /** Operations in a method, with its calls inlined. */
    GRAPH_SIZE(CApi.MRT_LIMIT_GRAPH_SIZE),
    /** Bytes of all the compressed records in a file. */
    INFLATED_BYTES(CApi.MRT_LIMIT_INFLATED_BYTES),
    /** Loop turns and calls in {@code __setstate__} methods. */
    LOAD_STEPS(CApi.MRT_LIMIT_LOAD_STEPS),
    /** Time in {@code __setstate__} methods, and as much in folding constants. */
    LOAD_MILLISECONDS(CApi.MRT_LIMIT_LOAD_MILLISECONDS);

    final int number;

    Limit(int number) {
      this.number = number;
    }
  }

  /** When an operator that this build lacks is an error. */
  public enum OperatorCheck {
    /** At load, if a live branch of {@code forward} has it. The default. */
    FORWARD(CApi.MRT_CHECK_FORWARD),
    /** At load, wherever it is. */
    EVERYTHING(CApi.MRT_CHECK_EVERYTHING),
    /** Only when a call gets to it. */
    WHEN_REACHED(CApi.MRT_CHECK_WHEN_REACHED);

    final int number;

    OperatorCheck(int number) {
      this.number = number;
    }
  }

  /** How to load a model. Each setter returns these options. */
  public static final class Options {
    private final Map<Limit, Long> limits = new EnumMap<>(Limit.class);
    private final Map<String, Boolean> passes = new LinkedHashMap<>();
    private OperatorCheck operatorCheck = OperatorCheck.FORWARD;
    private boolean copy;
    private boolean verifyChecksums;
    private boolean halfPrecision;
    private boolean eval;
    private boolean preferSource;
    private double timeoutSeconds;
    private final List<String> keptAttributes = new ArrayList<>();
    private final Map<String, CustomOperator> operators = new LinkedHashMap<>();
    private WeightCallback weightCallback;
    private ModelObserver observer;
    private LogCallback log;

    /** The C options of the loads that are running. */
    private final List<Long> inUse = new ArrayList<>();

    private boolean isCancelled;

    /** Makes the defaults. */
    public Options() {}

    /** Changes a limit. */
    public Options setLimit(Limit limit, long value) {
      limits.put(limit, value);
      return this;
    }

    /** Chooses when a missing operator is an error. */
    public Options setOperatorCheck(OperatorCheck check) {
      operatorCheck = Objects.requireNonNull(check);
      return this;
    }

    /** Copies the file or the buffer at load, so that it may change afterwards. */
    public Options setCopy(boolean copy) {
      this.copy = copy;
      return this;
    }

    /** Reads the whole file at load, and refuses it unless the checksums of its weights match. */
    public Options setVerifyChecksums(boolean verify) {
      verifyChecksums = verify;
      return this;
    }

    /** On ARMv8.2 and later, layers compute in 16-bit floats, and keep their results so. */
    public Options setHalfPrecision(boolean allow) {
      halfPrecision = allow;
      return this;
    }

    /** Switches an optimisation, or "all", on or off. */
    public Options setPass(String name, boolean enabled) {
      passes.remove(name); // The last word holds, also against "all".
      passes.put(name, enabled);
      return this;
    }

    /** Loads the model as after PyTorch's {@code eval()}. By default, it runs as it was saved. */
    public Options setEval(boolean eval) {
      this.eval = eval;
      return this;
    }

    /** Runs the TorchScript source in a file that has bytecode too. */
    public Options setPreferSource(boolean prefer) {
      preferSource = prefer;
      return this;
    }

    /** Lets {@link Session#setAttribute} assign it without compiling the methods again. */
    public Options keepAttribute(String name) {
      keptAttributes.add(name);
      return this;
    }

    /** Limits the time of each load. 0, the default, means no limit. */
    public Options setTimeout(long time, TimeUnit unit) {
      timeoutSeconds = unit.toNanos(time) * 1e-9;
      return this;
    }

    /** Adds an operator, by PyTorch's schema: "my::scale(Tensor x, float k=2.) -&gt; Tensor". */
    public Options addOperator(String signature, CustomOperator operator) {
      operators.put(signature, Objects.requireNonNull(operator));
      return this;
    }

    /** Sets who sees and may replace the weights, or null. */
    public Options setWeightCallback(WeightCallback callback) {
      weightCallback = callback;
      return this;
    }

    /** Sets who hears of the load and of the model's calls, or null. */
    public Options setObserver(ModelObserver observer) {
      this.observer = observer;
      return this;
    }

    /** Sets where warnings and what the model prints go, or null for the system's log. */
    public Options setLog(LogCallback log) {
      this.log = log;
      return this;
    }

    /** From any thread: ends each load that is using these options, and any that does so later. */
    public synchronized void cancel() {
      isCancelled = true;
      for (long options : inUse) {
        CApi.mrt_options_cancel(options);
      }
    }

    /** Returns C options, for {@link #end} to release. */
    synchronized long begin() {
      long[] options = {0};
      CApi.mrt_options_new(options);
      try {
        applyTo(options[0]);
        applyCallbacksTo(options[0]);
      } catch (RuntimeException failure) {
        CApi.mrt_options_release(options[0]);
        throw failure;
      }
      inUse.add(options[0]);
      if (isCancelled) {
        cancel();
      }
      return options[0];
    }

    synchronized void end(long options) {
      inUse.remove(Long.valueOf(options));
      CApi.mrt_options_release(options);
    }

    private void applyCallbacksTo(long options) {
      long unpin = CApi.Unpinner();
      for (Map.Entry<String, CustomOperator> operator : operators.entrySet()) {
        Text.encodeNames(operator.getKey()); // It throws now, or else not once the pin is made.
        long pinned = Relays.ofOperator(operator.getValue()).pin();
        CApi.mrt_options_add_operator(
            options, operator.getKey(), CApi.OperatorRelay(), unpin, pinned);
      }
      if (weightCallback != null) {
        long pinned = Relays.ofWeights(weightCallback).pin();
        CApi.mrt_options_set_weight_callback(options, CApi.WeightRelay(), unpin, pinned);
      }
      if (observer != null) {
        long pinned = Relays.ofObserver(observer).pin();
        CApi.mrt_options_set_observer(options, CApi.ObserverRelay(), unpin, pinned);
      }
      if (log != null) {
        CApi.mrt_options_set_log(options, CApi.LogRelay(), unpin, Relays.ofLog(log).pin());
      }
    }

    private void applyTo(long options) {
      for (Map.Entry<Limit, Long> limit : limits.entrySet()) {
        CApi.mrt_options_set_limit(options, limit.getKey().number, limit.getValue());
      }
      CApi.mrt_options_set_half_precision(options, halfPrecision);
      for (Map.Entry<String, Boolean> pass : passes.entrySet()) {
        CApi.mrt_options_set_pass(options, pass.getKey(), pass.getValue());
      }
      CApi.mrt_options_set_operator_check(options, operatorCheck.number);
      CApi.mrt_options_set_copy(options, copy);
      CApi.mrt_options_set_verify_checksums(options, verifyChecksums);
      CApi.mrt_options_set_eval(options, eval);
      CApi.mrt_options_set_prefer_source(options, preferSource);
      CApi.mrt_options_set_timeout(options, timeoutSeconds);
      for (String name : keptAttributes) {
        CApi.mrt_options_keep_attribute(options, name);
      }
    }
  }

  private final Handle handle;

  /** Releases the source. The size is a guess at the model's memory. */
  private Model(long source, long size, Options options) {
    try (Load load = new Load(source, options)) {
      long[] model = {0};
      CApi.mrt_model_load(load.source, load.options, model);
      handle = new Handle(Resource.Type.MODEL, model[0], size);
    }
  }

  /** Describes a file without running its code, in a dict whose keys {@code mrt.h} lists. */
  public static Value inspect(File file, Options options) {
    try (Load load = new Load(Sources.open(file), options)) {
      long[] description = {0};
      CApi.mrt_inspect(load.source, load.options, description);
      return ValueReader.take(description[0]);
    }
  }

  /** Loads with the default options. */
  public static Model load(File file) {
    return load(file, new Options());
  }

  /** Maps a file, which must not be rewritten while the model or one of its sessions lives. */
  public static Model load(File file, Options options) {
    return new Model(Sources.open(file), file.length(), options);
  }

  /** Loads with the default options. */
  public static Model load(ByteBuffer buffer) {
    return load(buffer, new Options());
  }

  /**
   * Loads the bytes from the position to the limit. A direct buffer is kept alive and used in
   * place, so its bytes must not change; any other is copied.
   */
  public static Model load(ByteBuffer buffer, Options options) {
    return new Model(Sources.of(buffer), buffer.remaining(), options);
  }

  /** Loads with the default options. */
  public static Model load(InputStream stream) throws IOException {
    return load(stream, new Options());
  }

  /** Reads a stream, such as one that decrypts, into native memory. It leaves the stream open. */
  public static Model load(InputStream stream, Options options) throws IOException {
    int size = Math.max(stream.available(), 0);
    return new Model(Sources.read(stream, size), size, options);
  }

  /** Starts a session with one thread for each fast core. */
  public Session newSession() {
    return newSession(0);
  }

  /** Starts a session. The threads count the caller's; 0 means one for each fast core. */
  public Session newSession(int threads) {
    long model = handle.acquire();
    try {
      long[] session = {0};
      CApi.mrt_session_new(model, threads, session);
      return new Session(session[0]);
    } finally {
      handle.release();
    }
  }

  /** Returns the names of the methods, with {@code forward} first. */
  public List<String> methods() {
    long model = handle.acquire();
    try {
      long[] count = {0};
      long[] name = {0};
      CApi.mrt_model_method_count(model, count);
      List<String> names = new ArrayList<>();
      while (names.size() < count[0]) {
        CApi.mrt_model_method_name(model, names.size(), name);
        names.add(Text.decode(CApi.TextAt(name[0])));
      }
      return names;
    } finally {
      handle.release();
    }
  }

  /**
   * Returns a dict: "name", "signature" as one line, "result" (a type), and "parameters", a list of
   * dicts with "name", "type" and, if there is one, "default".
   */
  public Value describe(String method) {
    long model = handle.acquire();
    try {
      long[] description = {0};
      CApi.mrt_model_describe_method(model, method, description);
      return ValueReader.take(description[0]);
    } finally {
      handle.release();
    }
  }

  /** Returns a method as it runs, after optimisation, for people to read. */
  public String print(String method) {
    long model = handle.acquire();
    try {
      long[] text = {0};
      CApi.mrt_model_print_method(model, method, text);
      return ValueReader.take(text[0]).asString();
    } finally {
      handle.release();
    }
  }

  /** Returns a list of dicts, with the "bytes" of each "layer" and "dtype". */
  public Value weights() {
    long model = handle.acquire();
    try {
      long[] weights = {0};
      CApi.mrt_model_weights(model, weights);
      return ValueReader.take(weights[0]);
    } finally {
      handle.release();
    }
  }

  /** Returns whether a call may change what later calls see, random numbers aside. */
  public boolean hasState() {
    long model = handle.acquire();
    try {
      long[] hasState = {0};
      CApi.mrt_model_has_state(model, hasState);
      return hasState[0] != 0;
    } finally {
      handle.release();
    }
  }

  /** Returns what the load has logged, such as that dropout is live. */
  public List<String> warnings() {
    long model = handle.acquire();
    try {
      long[] made = {0};
      CApi.mrt_model_warnings(model, made);
      List<String> warnings = new ArrayList<>();
      for (Value warning : ValueReader.take(made[0]).items()) {
        warnings.add(warning.asString());
      }
      return warnings;
    } finally {
      handle.release();
    }
  }

  /** Returns what was set when the model was converted or dumped. */
  public Map<String, String> metadata() {
    long model = handle.acquire();
    try {
      long[] made = {0};
      CApi.mrt_model_metadata(model, made);
      Value dict = ValueReader.take(made[0]);
      Map<String, String> metadata = new LinkedHashMap<>();
      for (int i = 0; i < dict.keys().size(); ++i) {
        metadata.put(dict.keys().get(i).asString(), dict.get(i).asString());
      }
      return metadata;
    } finally {
      handle.release();
    }
  }

  /** Returns one of the {@code _extra_files} that the model was saved with, or null. */
  public byte[] extraFile(String name) {
    long model = handle.acquire();
    try {
      long[] data = {0};
      long[] size = {0};
      CApi.mrt_model_extra_file(model, name, data, size);
      return Memory.bytes(data[0], size[0]);
    } catch (MrtException.NotFound absent) {
      return null;
    } finally {
      handle.release();
    }
  }

  /** Frees the model once its sessions are closed too. They stay usable. */
  @Override
  public void close() {
    handle.close();
  }
}
