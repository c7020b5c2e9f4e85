package mrt;

import java.util.List;

/** Makes C handles of values. The caller releases them. */
final class ValueWriter {
  private ValueWriter() {}

  static long[] write(List<Value> values) {
    long[] handles = new long[values.size()];
    boolean isDone = false;
    try {
      for (int i = 0; i < handles.length; ++i) {
        handles[i] = write(values.get(i));
      }
      isDone = true;
      return handles;
    } finally {
      if (!isDone) {
        release(handles);
      }
    }
  }

  static void release(long[] handles) {
    for (long handle : handles) {
      CApi.mrt_value_release(handle);
    }
  }

  private static long write(Value value) {
    long[] made = {0};
    switch (value.kind()) {
      case TENSOR:
        return value.asTensor().newView();
      case NONE:
        CApi.mrt_value_new_none(made);
        break;
      case BOOL:
        CApi.mrt_value_new_bool(value.asBoolean(), made);
        break;
      case INT:
        CApi.mrt_value_new_int(value.asLong(), made);
        break;
      case FLOAT:
        CApi.mrt_value_new_float(value.asDouble(), made);
        break;
      case COMPLEX:
        CApi.mrt_value_new_complex(value.asComplex()[0], value.asComplex()[1], made);
        break;
      case STRING:
        CApi.mrt_value_new_string(value.asString(), Text.encode(value.asString()).length, made);
        break;
      case DEVICE:
        CApi.mrt_value_new_device(value.asString(), made);
        break;
      default:
        writeContainer(value, made);
    }
    return made[0];
  }

  private static void writeContainer(Value value, long[] made) {
    long[] keys = {};
    long[] items = write(value.items());
    try {
      switch (value.kind()) {
        case LIST:
          CApi.mrt_value_new_list(items, items.length, made);
          break;
        case TUPLE:
          CApi.mrt_value_new_tuple(items, items.length, made);
          break;
        case DICT:
          keys = write(value.keys());
          CApi.mrt_value_new_dict(keys, items, items.length, made);
          break;
        case OBJECT:
          String[] names = new String[items.length];
          for (int i = 0; i < names.length; ++i) {
            names[i] = value.keys().get(i).asString();
          }
          CApi.mrt_value_new_object(value.className(), names, items, items.length, made);
          break;
        default:
          CApi.mrt_value_new_enum_member(value.className(), items[0], made);
      }
    } finally {
      release(keys);
      release(items);
    }
  }
}
