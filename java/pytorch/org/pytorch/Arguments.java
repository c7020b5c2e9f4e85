package org.pytorch;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import mrt.Value;

/** Turns IValues into mrt's arguments for one call. */
final class Arguments implements AutoCloseable {
  private final List<Value> temporaries = new ArrayList<>();

  Value[] convert(IValue[] values) {
    Value[] converted = new Value[values.length];
    for (int i = 0; i < values.length; ++i) {
      converted[i] = convert(values[i]);
    }
    return converted;
  }

  private Value convert(Tensor tensor) {
    Value argument = tensor.newArgument();
    temporaries.add(argument);
    return argument;
  }

  private Value convert(IValue value) {
    List<Value> items = new ArrayList<>();
    Map<Value, Value> entries = new LinkedHashMap<>();
    switch (value.kind) {
      case TENSOR:
        return convert(value.toTensor());
      case BOOL:
        return Value.of(value.toBool());
      case LONG:
        return Value.of(value.toLong());
      case DOUBLE:
        return Value.of(value.toDouble());
      case STRING:
        return Value.of(value.toStr());
      case TUPLE:
        return Value.tuple(convert(value.toTuple()));
      case LIST:
        return Value.list(convert(value.toList()));
      case BOOL_LIST:
        for (boolean flag : value.toBoolList()) {
          items.add(Value.of(flag));
        }
        return Value.list(items);
      case LONG_LIST:
        for (long number : value.toLongList()) {
          items.add(Value.of(number));
        }
        return Value.list(items);
      case DOUBLE_LIST:
        for (double number : value.toDoubleList()) {
          items.add(Value.of(number));
        }
        return Value.list(items);
      case TENSOR_LIST:
        for (Tensor tensor : value.toTensorList()) {
          items.add(convert(tensor));
        }
        return Value.list(items);
      case DICT_STRING_KEY:
        for (Map.Entry<String, IValue> entry : value.toDictStringKey().entrySet()) {
          entries.put(Value.of(entry.getKey()), convert(entry.getValue()));
        }
        return Value.dict(entries);
      case DICT_LONG_KEY:
        for (Map.Entry<Long, IValue> entry : value.toDictLongKey().entrySet()) {
          entries.put(Value.of(entry.getKey()), convert(entry.getValue()));
        }
        return Value.dict(entries);
      default:
        return Value.NONE;
    }
  }

  @Override
  public void close() {
    for (Value temporary : temporaries) {
      temporary.close();
    }
  }
}
