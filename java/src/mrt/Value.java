package mrt;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * An argument or a result: any value that TorchScript has. Any number of threads may use one.
 *
 * <p>Only a {@link Tensor} holds native memory, and closing a value closes the tensors in it. An
 * {@code as} method throws {@link IllegalStateException} for a value of another kind.
 */
public class Value implements AutoCloseable {
  /** What a value is. */
  public enum Kind {
    /** Python's None. */
    NONE,
    /** A bool. */
    BOOL,
    /** An int of 64 bits. */
    INT,
    /** A float of 64 bits. */
    FLOAT,
    /** A complex number. */
    COMPLEX,
    /** A str. */
    STRING,
    /** A torch.device. */
    DEVICE,
    /** A {@link Tensor}. */
    TENSOR,
    /** A list. */
    LIST,
    /** A tuple or a NamedTuple. */
    TUPLE,
    /** A dict. */
    DICT,
    /** An instance of a TorchScript class. */
    OBJECT,
    /** A member of an enum. Its one item is its value. */
    ENUM_MEMBER
  }

  /** How a value is stored in a file. */
  public enum Format {
    /** For {@code torch.load}. An object becomes a dict, and an enum member its value. */
    PT,
    /** For {@code numpy.load}. One tensor. */
    NPY
  }

  /** Python's None. */
  public static final Value NONE = new Value(Kind.NONE, null);

  /** As deep as mrt lets a result be. It bounds every recursion here. */
  private static final int MAX_DEPTH = 200;

  private final Kind kind;
  private final Object scalar;
  private final String className;
  private final List<Value> keys;
  private final List<Value> items;
  private final int depth;

  Value(Kind kind, Object scalar) {
    this.kind = kind;
    this.scalar = scalar;
    className = "";
    keys = Collections.emptyList();
    items = keys;
    depth = 0;
  }

  Value(Kind kind, String className, Collection<Value> keys, Collection<? extends Value> items) {
    this.kind = kind;
    scalar = null;
    this.className = Objects.requireNonNull(className);
    this.keys = Collections.unmodifiableList(new ArrayList<>(keys));
    this.items = Collections.unmodifiableList(new ArrayList<Value>(items));
    depth = 1 + Math.max(deepest(this.keys), deepest(this.items));
    if (depth > MAX_DEPTH) {
      throw new MrtException.LimitExceeded("a value is nested more than " + MAX_DEPTH + " deep");
    }
  }

  private static int deepest(List<Value> values) {
    int depth = 0;
    for (Value value : values) {
      depth = Math.max(depth, value.depth);
    }
    return depth;
  }

  /** Makes a bool. */
  public static Value of(boolean flag) {
    return new Value(Kind.BOOL, flag);
  }

  /** Makes an int. */
  public static Value of(long number) {
    return new Value(Kind.INT, number);
  }

  /** Makes a float. */
  public static Value of(double number) {
    return new Value(Kind.FLOAT, number);
  }

  /** Makes a str. */
  public static Value of(String text) {
    return new Value(Kind.STRING, Objects.requireNonNull(text));
  }

  /** Makes a complex number. */
  public static Value complex(double real, double imaginary) {
    return new Value(Kind.COMPLEX, new double[] {real, imaginary});
  }

  /** Makes a torch.device, such as "cpu". */
  public static Value device(String name) {
    return new Value(Kind.DEVICE, Objects.requireNonNull(name));
  }

  /** Makes a list. */
  public static Value list(Value... items) {
    return list(Arrays.asList(items));
  }

  /** Makes a list. */
  public static Value list(Collection<? extends Value> items) {
    return new Value(Kind.LIST, "", NONE.keys, items);
  }

  /** Makes a tuple, which also serves for a NamedTuple. */
  public static Value tuple(Value... items) {
    return new Value(Kind.TUPLE, "", NONE.keys, Arrays.asList(items));
  }

  /** Makes a dict, in the map's order. */
  public static Value dict(Map<? extends Value, ? extends Value> entries) {
    List<Value> keys = new ArrayList<>();
    List<Value> items = new ArrayList<>();
    for (Map.Entry<? extends Value, ? extends Value> entry : entries.entrySet()) {
      keys.add(entry.getKey());
      items.add(entry.getValue());
    }
    return new Value(Kind.DICT, "", keys, items);
  }

  /** Makes an instance of a class such as "__torch__.Box". The map has the class's order. */
  public static Value object(String className, Map<String, ? extends Value> attributes) {
    List<Value> names = new ArrayList<>();
    List<Value> items = new ArrayList<>();
    for (Map.Entry<String, ? extends Value> attribute : attributes.entrySet()) {
      names.add(of(attribute.getKey()));
      items.add(attribute.getValue());
    }
    return new Value(Kind.OBJECT, className, names, items);
  }

  /** Makes the member of an enum that has this value. */
  public static Value enumMember(String className, Value value) {
    return new Value(Kind.ENUM_MEMBER, className, NONE.keys, Collections.singleton(value));
  }

  /** Reads a file that {@code torch.save} or {@code numpy.save} wrote. */
  public static Value load(File file) {
    long source = Sources.open(file);
    try {
      long[] value = {0};
      CApi.mrt_value_load(source, value);
      return ValueReader.take(value[0]);
    } finally {
      CApi.mrt_source_release(source);
    }
  }

  /** Writes a file. If this fails, an older one stays whole. */
  public final void save(File file, Format format) {
    long[] handles = ValueWriter.write(Collections.singletonList(this));
    try {
      CApi.mrt_value_save(handles[0], format.ordinal(), file.getPath());
    } finally {
      ValueWriter.release(handles);
    }
  }

  /** Writes the same bytes to a stream, and leaves that open. */
  public final void write(OutputStream stream, Format format) throws IOException {
    long[] handles = ValueWriter.write(Collections.singletonList(this));
    long pinned = Relays.ofStream(stream).pin();
    try {
      CApi.mrt_value_write(handles[0], format.ordinal(), CApi.WriteRelay(), pinned);
    } catch (MrtException failure) {
      if (failure.getCause() instanceof IOException) {
        throw (IOException) failure.getCause();
      }
      throw failure;
    } finally {
      CApi.Unpin(pinned);
      ValueWriter.release(handles);
    }
  }

  /** Returns what this value is. */
  public final Kind kind() {
    return kind;
  }

  /** Returns a bool. */
  public final boolean asBoolean() {
    return (Boolean) scalarOf(Kind.BOOL);
  }

  /** Returns an int. */
  public final long asLong() {
    return (Long) scalarOf(Kind.INT);
  }

  /** Returns a float. */
  public final double asDouble() {
    return (Double) scalarOf(Kind.FLOAT);
  }

  /** Returns the real and the imaginary part of a complex number. */
  public final double[] asComplex() {
    return ((double[]) scalarOf(Kind.COMPLEX)).clone();
  }

  /** Returns a str, or the name of a device. */
  public final String asString() {
    return (String) scalarOf(kind == Kind.DEVICE ? kind : Kind.STRING);
  }

  /** Returns this value as the tensor that it is. */
  public final Tensor asTensor() {
    scalarOf(Kind.TENSOR);
    return (Tensor) this;
  }

  private Object scalarOf(Kind expected) {
    if (kind != expected) {
      throw new IllegalStateException("expected " + expected + ", but the value is " + kind);
    }
    return scalar;
  }

  /** Returns the items of a list or a tuple, or the values of a dict or an object; else none. */
  public final List<Value> items() {
    return items;
  }

  /** Returns the keys of a dict, or the names in an object or a NamedTuple; else none. */
  public final List<Value> keys() {
    return keys;
  }

  /** Returns one of the {@link #items}. */
  public final Value get(int index) {
    return items.get(index);
  }

  /** Returns the item that has this key or name, or throws {@link MrtException.NotFound}. */
  public final Value get(String name) {
    int index = keys.indexOf(of(name));
    if (index < 0) {
      throw new MrtException.NotFound("the " + kind + " has no item named " + name);
    }
    return items.get(index);
  }

  /** Returns the class of an object, an enum member or a NamedTuple; else "". */
  public final String className() {
    return className;
  }

  /** Closes every tensor in this value. */
  @Override
  public void close() {
    for (Value key : keys) {
      key.close();
    }
    for (Value item : items) {
      item.close();
    }
  }

  /** Compares contents, but tensors by identity. */
  @Override
  public boolean equals(Object other) {
    return other instanceof Value && Arrays.deepEquals(contents(), ((Value) other).contents());
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(contents());
  }

  private Object[] contents() {
    return new Object[] {kind.name(), scalar, className, keys, items};
  }

  @Override
  public String toString() {
    if (scalar != null) {
      return kind == Kind.COMPLEX ? kind + Arrays.toString(asComplex()) : scalar.toString();
    }
    List<String> parts = new ArrayList<>();
    for (int i = 0; i < items.size(); ++i) {
      parts.add((keys.isEmpty() ? "" : keys.get(i) + ": ") + items.get(i));
    }
    return kind == Kind.NONE ? "None" : (className.isEmpty() ? kind.name() : className) + parts;
  }
}
