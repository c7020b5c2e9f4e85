package org.pytorch;

import java.util.HashMap;
import java.util.Map;
import mrt.Model;
import mrt.MrtException;
import mrt.Value;

/** A loaded model. Any thread may call or destroy it. Calls take turns only if it has state. */
public class Module {
  private final Model model;
  private final Sessions sessions;
  private final Map<String, DeclaredType> resultTypes = new HashMap<>();

  Module(Model model) {
    this.model = model;
    sessions = new Sessions(model);
  }

  /** Loads a file of any format that mrt reads, as after {@code eval()}. */
  public static Module load(String modelPath) {
    return load(modelPath, null, Device.CPU);
  }

  /** Loads a file, to run on the CPU. */
  public static Module load(String modelPath, Device device) {
    return load(modelPath, null, device);
  }

  /** Loads a file, and fills in the extra files that the map's keys name. The map may be null. */
  public static Module load(String modelPath, Map<String, String> extraFiles, Device device) {
    return Loader.FULL.load(modelPath, extraFiles);
  }

  /** Calls {@code forward}. */
  public IValue forward(IValue... inputs) {
    return runMethod("forward", inputs);
  }

  /** Calls a method. It throws {@link IllegalArgumentException} if there is none of that name. */
  public IValue runMethod(String methodName, IValue... inputs) {
    DeclaredType resultType = resultTypeOf(methodName);
    try (Arguments arguments = new Arguments();
        Value result = sessions.call(methodName, arguments.convert(inputs))) {
      return Results.convert(result, resultType);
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

  /** Frees the module once its calls are done. Later ones throw {@link IllegalStateException}. */
  public void destroy() {
    sessions.close();
  }
}
