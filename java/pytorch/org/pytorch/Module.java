package org.pytorch;

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import mrt.Model;
import mrt.MrtException;
import mrt.Session;
import mrt.Value;

/** A loaded model. Any thread may call or destroy it; calls take turns. */
public class Module {
  private static volatile int threads;

  private final Model model;
  private final Map<String, DeclaredType> resultTypes = new HashMap<>();
  private Session session;

  Module(Model model) {
    this.model = model;
  }

  /** Apps read results in the order of memory, so that order must be PyTorch's. */
  static Model.Options options() {
    return new Model.Options().setPass("result_layout", false);
  }

  static void setThreads(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("the number of threads must be at least 1, not " + count);
    }
    threads = Math.min(count, Runtime.getRuntime().availableProcessors());
  }

  /** Loads a file of any format that mrt reads. */
  public static Module load(String modelPath) {
    return load(modelPath, null, Device.CPU);
  }

  /** Loads a file, to run on the CPU. */
  public static Module load(String modelPath, Device device) {
    return load(modelPath, null, device);
  }

  /** Loads a file, and fills in the extra files that the map's keys name. The map may be null. */
  public static Module load(String modelPath, Map<String, String> extraFiles, Device device) {
    // Apps copy an asset over the same file again and again, which a mapping would not survive.
    Model model = Model.load(new File(modelPath), options().setCopy(true));
    if (extraFiles != null) {
      for (Map.Entry<String, String> entry : extraFiles.entrySet()) {
        byte[] contents = model.extraFile(entry.getKey());
        if (contents != null) {
          entry.setValue(new String(contents, StandardCharsets.UTF_8));
        }
      }
    }
    return new Module(model);
  }

  /** Calls {@code forward}. */
  public IValue forward(IValue... inputs) {
    return runMethod("forward", inputs);
  }

  /** Calls a method. It throws {@link IllegalArgumentException} if there is none of that name. */
  public IValue runMethod(String methodName, IValue... inputs) {
    DeclaredType resultType = resultTypeOf(methodName);
    try (Arguments arguments = new Arguments()) {
      return Results.convert(session().call(methodName, arguments.convert(inputs)), resultType);
    }
  }

  private synchronized DeclaredType resultTypeOf(String method) {
    DeclaredType type = resultTypes.get(method);
    if (type == null) {
      try (Value description = model.describe(method)) {
        type = DeclaredType.parse(description.get("result").asString());
      } catch (MrtException.NotFound cause) {
        throw new IllegalArgumentException("Undefined method " + method, cause);
      }
      resultTypes.put(method, type);
    }
    return type;
  }

  /** It starts late, since apps often set the number of threads after they have loaded. */
  private synchronized Session session() {
    if (session == null) {
      session = model.newSession(threads);
      session.setKeepStrides(true);
    }
    return session;
  }

  /** Frees the module once its calls are done. Later ones throw {@link IllegalStateException}. */
  public synchronized void destroy() {
    model.close();
    if (session != null) {
      session.close();
    }
  }
}
