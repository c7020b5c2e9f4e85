package mrt;

import java.util.ArrayList;
import java.util.List;

/** Makes values of C handles. */
final class ValueReader {
  /** A result may hold one list many times over, and so be far larger here than it is in mrt. */
  private static final int MAX_ITEMS = 10_000_000;

  private final long[] out = {0};
  private long itemCount;

  private ValueReader() {}

  /** Reads the handle and releases it. */
  static Value take(long handle) {
    return new ValueReader().consume(handle);
  }

  private Value consume(long handle) {
    CApi.mrt_value_kind(handle, out);
    int kind = (int) out[0];
    if (kind == CApi.MRT_TENSOR) {
      return new Tensor(handle);
    }
    try {
      return read(handle, kind);
    } finally {
      CApi.mrt_value_release(handle);
    }
  }

  private Value read(long handle, int kind) {
    double[] real = {0};
    switch (kind) {
      case CApi.MRT_NONE:
        return Value.NONE;
      case CApi.MRT_BOOL:
        CApi.mrt_value_get_bool(handle, out);
        return Value.of(out[0] != 0);
      case CApi.MRT_INT:
        CApi.mrt_value_get_int(handle, out);
        return Value.of(out[0]);
      case CApi.MRT_FLOAT:
        CApi.mrt_value_get_float(handle, real);
        return Value.of(real[0]);
      case CApi.MRT_COMPLEX:
        double[] imaginary = {0};
        CApi.mrt_value_get_complex(handle, real, imaginary);
        return Value.complex(real[0], imaginary[0]);
      case CApi.MRT_STRING:
        return Value.of(readString(handle));
      case CApi.MRT_DEVICE:
        return Value.device(readString(handle));
      case CApi.MRT_LIST:
        return readContainer(handle, Value.Kind.LIST);
      case CApi.MRT_TUPLE:
        return readContainer(handle, Value.Kind.TUPLE);
      case CApi.MRT_DICT:
        return readContainer(handle, Value.Kind.DICT);
      case CApi.MRT_OBJECT:
        return readContainer(handle, Value.Kind.OBJECT);
      case CApi.MRT_ENUM_MEMBER:
        return readContainer(handle, Value.Kind.ENUM_MEMBER);
      default:
        throw new MrtException.Unsupported("Java has no name for the kind of value " + kind);
    }
  }

  private String readString(long handle) {
    long[] size = {0};
    CApi.mrt_value_get_string(handle, out, size);
    return Text.decode(Memory.bytes(out[0], size[0]));
  }

  private Value readContainer(long handle, Value.Kind kind) {
    CApi.mrt_value_count(handle, out);
    long count = out[0];
    itemCount += count;
    if (itemCount > MAX_ITEMS) {
      throw new MrtException.LimitExceeded("the value has more than " + MAX_ITEMS + " items");
    }
    CApi.mrt_value_class_name(handle, out);
    String className = Text.decode(CApi.TextAt(out[0]));
    boolean hasKeys =
        kind == Value.Kind.DICT
            || kind == Value.Kind.OBJECT
            || (kind == Value.Kind.TUPLE && !className.isEmpty());

    List<Value> keys = new ArrayList<>();
    List<Value> items = new ArrayList<>();
    for (long i = 0; i < count; ++i) {
      if (hasKeys) {
        CApi.mrt_value_key(handle, i, out);
        keys.add(consume(out[0]));
      }
      CApi.mrt_value_item(handle, i, out);
      items.add(consume(out[0]));
    }
    return new Value(kind, className, keys, items);
  }
}
