package org.pytorch;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import mrt.Value;

/** Turns mrt's results into IValues. */
final class Results {
  private Results() {}

  static IValue convert(Value value, DeclaredType type) {
    switch (value.kind()) {
      case NONE:
        return IValue.optionalNull();
      case BOOL:
        return IValue.from(value.asBoolean());
      case INT:
        return IValue.from(value.asLong());
      case FLOAT:
        return IValue.from(value.asDouble());
      case STRING:
        return IValue.from(value.asString());
      case TENSOR:
        return IValue.from(BufferTensor.ofResult(value.asTensor()));
      case TUPLE:
        IValue[] items = new IValue[value.items().size()];
        for (int i = 0; i < items.length; ++i) {
          items[i] = convert(value.get(i), type.parameter("Tuple", i));
        }
        return IValue.tupleFrom(items);
      case LIST:
        return convertList(value.items(), type.parameter("List", 0));
      case DICT:
        return convertDict(value, type);
      default:
        throw new IllegalArgumentException(
            "org.pytorch has no IValue for " + value.kind() + "; the package mrt reads it");
    }
  }

  /** Whether all values are of a kind, and no declaration says that they need not have been. */
  private static boolean are(List<Value> values, DeclaredType type, Value.Kind kind, String name) {
    for (Value value : values) {
      if (value.kind() != kind) {
        return false;
      }
    }
    return type == DeclaredType.UNKNOWN ? !values.isEmpty() : type.name.equals(name);
  }

  private static IValue convertList(List<Value> items, DeclaredType type) {
    int count = items.size();
    if (are(items, type, Value.Kind.BOOL, "bool")) {
      boolean[] flags = new boolean[count];
      for (int i = 0; i < count; ++i) {
        flags[i] = items.get(i).asBoolean();
      }
      return IValue.listFrom(flags);
    }
    if (are(items, type, Value.Kind.INT, "int")) {
      long[] numbers = new long[count];
      for (int i = 0; i < count; ++i) {
        numbers[i] = items.get(i).asLong();
      }
      return IValue.listFrom(numbers);
    }
    if (are(items, type, Value.Kind.FLOAT, "float")) {
      double[] numbers = new double[count];
      for (int i = 0; i < count; ++i) {
        numbers[i] = items.get(i).asDouble();
      }
      return IValue.listFrom(numbers);
    }
    if (are(items, type, Value.Kind.TENSOR, "Tensor")) {
      Tensor[] tensors = new Tensor[count];
      for (int i = 0; i < count; ++i) {
        tensors[i] = BufferTensor.ofResult(items.get(i).asTensor());
      }
      return IValue.listFrom(tensors);
    }
    IValue[] values = new IValue[count];
    for (int i = 0; i < count; ++i) {
      values[i] = convert(items.get(i), type);
    }
    return new IValue(IValue.Kind.LIST, values);
  }

  private static IValue convertDict(Value dict, DeclaredType type) {
    List<Value> keys = dict.keys();
    boolean hasLongKeys = are(keys, type.parameter("Dict", 0), Value.Kind.INT, "int");
    Map<Object, IValue> map = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); ++i) {
      Value key = keys.get(i);
      if (!hasLongKeys && key.kind() != Value.Kind.STRING) {
        throw new IllegalArgumentException(
            "org.pytorch has no dicts with keys of " + key.kind() + "; the package mrt has");
      }
      map.put(
          hasLongKeys ? (Object) key.asLong() : key.asString(),
          convert(dict.get(i), type.parameter("Dict", 1)));
    }
    return new IValue(hasLongKeys ? IValue.Kind.DICT_LONG_KEY : IValue.Kind.DICT_STRING_KEY, map);
  }
}
