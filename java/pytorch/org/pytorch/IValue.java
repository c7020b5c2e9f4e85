package org.pytorch;

import java.util.Map;

/**
 * An argument or a result of a {@link Module}. A {@code to} method throws {@link
 * IllegalStateException} for a value of another kind.
 */
public class IValue {
  enum Kind {
    NULL,
    TENSOR,
    BOOL,
    LONG,
    DOUBLE,
    STRING,
    TUPLE,
    BOOL_LIST,
    LONG_LIST,
    DOUBLE_LIST,
    TENSOR_LIST,
    LIST,
    DICT_STRING_KEY,
    DICT_LONG_KEY
  }

  final Kind kind;
  private final Object data;

  IValue(Kind kind, Object data) {
    this.kind = kind;
    this.data = data;
  }

  /** Makes None. */
  public static IValue optionalNull() {
    return new IValue(Kind.NULL, null);
  }

  /** Makes a Tensor. */
  public static IValue from(Tensor value) {
    return new IValue(Kind.TENSOR, value);
  }

  /** Makes a bool. */
  public static IValue from(boolean value) {
    return new IValue(Kind.BOOL, value);
  }

  /** Makes an int. */
  public static IValue from(long value) {
    return new IValue(Kind.LONG, value);
  }

  /** Makes a float. */
  public static IValue from(double value) {
    return new IValue(Kind.DOUBLE, value);
  }

  /** Makes a str. */
  public static IValue from(String value) {
    return new IValue(Kind.STRING, value);
  }

  /** Makes a tuple. */
  public static IValue tupleFrom(IValue... items) {
    return new IValue(Kind.TUPLE, items);
  }

  /** Makes a List[bool]. */
  public static IValue listFrom(boolean... items) {
    return new IValue(Kind.BOOL_LIST, items);
  }

  /** Makes a List[int]. */
  public static IValue listFrom(long... items) {
    return new IValue(Kind.LONG_LIST, items);
  }

  /** Makes a List[float]. */
  public static IValue listFrom(double... items) {
    return new IValue(Kind.DOUBLE_LIST, items);
  }

  /** Makes a List[Tensor]. */
  public static IValue listFrom(Tensor... items) {
    return new IValue(Kind.TENSOR_LIST, items);
  }

  /** Makes a list, whose items must be of one kind. */
  public static IValue listFrom(IValue... items) {
    for (IValue item : items) {
      if (item.kind != items[0].kind) {
        throw new IllegalArgumentException("a list mixes " + items[0].kind + " and " + item.kind);
      }
    }
    return new IValue(Kind.LIST, items);
  }

  /** Makes a dict with str keys. */
  public static IValue dictStringKeyFrom(Map<String, IValue> map) {
    return new IValue(Kind.DICT_STRING_KEY, map);
  }

  /** Makes a dict with int keys. */
  public static IValue dictLongKeyFrom(Map<Long, IValue> map) {
    return new IValue(Kind.DICT_LONG_KEY, map);
  }

  /** Returns whether this is None. */
  public boolean isNull() {
    return kind == Kind.NULL;
  }

  /** Returns whether this is a Tensor. */
  public boolean isTensor() {
    return kind == Kind.TENSOR;
  }

  /** Returns whether this is a bool. */
  public boolean isBool() {
    return kind == Kind.BOOL;
  }

  /** Returns whether this is an int. */
  public boolean isLong() {
    return kind == Kind.LONG;
  }

  /** Returns whether this is a float. */
  public boolean isDouble() {
    return kind == Kind.DOUBLE;
  }

  /** Returns whether this is a str. */
  public boolean isString() {
    return kind == Kind.STRING;
  }

  /** Returns whether this is a tuple. */
  public boolean isTuple() {
    return kind == Kind.TUPLE;
  }

  /** Returns whether this is a List[bool]. */
  public boolean isBoolList() {
    return kind == Kind.BOOL_LIST;
  }

  /** Returns whether this is a List[int]. */
  public boolean isLongList() {
    return kind == Kind.LONG_LIST;
  }

  /** Returns whether this is a List[float]. */
  public boolean isDoubleList() {
    return kind == Kind.DOUBLE_LIST;
  }

  /** Returns whether this is a List[Tensor]. */
  public boolean isTensorList() {
    return kind == Kind.TENSOR_LIST;
  }

  /** Returns whether this is any other list. */
  public boolean isList() {
    return kind == Kind.LIST;
  }

  /** Returns whether this is a dict with str keys. */
  public boolean isDictStringKey() {
    return kind == Kind.DICT_STRING_KEY;
  }

  /** Returns whether this is a dict with int keys. */
  public boolean isDictLongKey() {
    return kind == Kind.DICT_LONG_KEY;
  }

  /** Returns a Tensor. */
  public Tensor toTensor() {
    return (Tensor) dataOf(Kind.TENSOR);
  }

  /** Returns a bool. */
  public boolean toBool() {
    return (Boolean) dataOf(Kind.BOOL);
  }

  /** Returns an int. */
  public long toLong() {
    return (Long) dataOf(Kind.LONG);
  }

  /** Returns a float. */
  public double toDouble() {
    return (Double) dataOf(Kind.DOUBLE);
  }

  /** Returns a str. */
  public String toStr() {
    return (String) dataOf(Kind.STRING);
  }

  /** Returns a tuple. */
  public IValue[] toTuple() {
    return (IValue[]) dataOf(Kind.TUPLE);
  }

  /** Returns a List[bool]. */
  public boolean[] toBoolList() {
    return (boolean[]) dataOf(Kind.BOOL_LIST);
  }

  /** Returns a List[int]. */
  public long[] toLongList() {
    return (long[]) dataOf(Kind.LONG_LIST);
  }

  /** Returns a List[float]. */
  public double[] toDoubleList() {
    return (double[]) dataOf(Kind.DOUBLE_LIST);
  }

  /** Returns a List[Tensor]. */
  public Tensor[] toTensorList() {
    return (Tensor[]) dataOf(Kind.TENSOR_LIST);
  }

  /** Returns any other list. */
  public IValue[] toList() {
    return (IValue[]) dataOf(Kind.LIST);
  }

  /** Returns a dict with str keys. */
  @SuppressWarnings("unchecked")
  public Map<String, IValue> toDictStringKey() {
    return (Map<String, IValue>) dataOf(Kind.DICT_STRING_KEY);
  }

  /** Returns a dict with int keys. */
  @SuppressWarnings("unchecked")
  public Map<Long, IValue> toDictLongKey() {
    return (Map<Long, IValue>) dataOf(Kind.DICT_LONG_KEY);
  }

  private Object dataOf(Kind expected) {
    if (kind != expected) {
      throw new IllegalStateException("expected " + expected + ", but the IValue is " + kind);
    }
    return data;
  }
}
