package org.pytorch;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertTrue;

import java.util.Collections;
import java.util.Map;
import org.junit.Test;

/** Calls the model that PyTorch tests its own Android library with. */
public class AndroidApiModuleTest {
  private final Module module =
      LiteModuleLoader.load(System.getenv("MRT_CASES") + "/pt_ops_android_api_module/model.ptl");

  private IValue call(String method, IValue... inputs) {
    return module.runMethod(method, inputs);
  }

  private static IValue longs(MemoryFormat format, long[] shape, long... elements) {
    return IValue.from(Tensor.fromBlob(elements, shape, format));
  }

  private static void assertLongs(IValue result, MemoryFormat format, long... elements) {
    assertEquals(format, result.toTensor().memoryFormat());
    assertArrayEquals(elements, result.toTensor().getDataAsLongArray());
  }

  @Test
  public void scalars() {
    assertTrue(call("eqBool", IValue.from(true)).toBool());
    assertEquals(Long.MAX_VALUE, call("eqInt", IValue.from(Long.MAX_VALUE)).toLong());
    assertEquals(Double.MIN_VALUE, call("eqFloat", IValue.from(Double.MIN_VALUE)).toDouble(), 0);
    assertEquals("", call("eqStr", IValue.from("")).toStr());
    assertEquals("𝄞𝄞𝄞", call("str3Concat", IValue.from("𝄞")).toStr());
    assertTrue(call("intEq0None", IValue.from(0)).isNull());
    assertEquals(1, call("intEq0None", IValue.from(1)).toLong());
    assertTrue(call("optionalIntIsNone", IValue.optionalNull()).toBool());
  }

  @Test
  public void containers() {
    assertFalse(call("listBoolConjunction", IValue.listFrom(true, false)).toBool());
    assertTrue(call("listBoolDisjunction", IValue.listFrom(true, false)).toBool());
    for (long[] list : new long[][] {{}, {5, -5}}) {
      IValue[] result = call("listIntSumReturnTuple", IValue.listFrom(list)).toTuple();
      assertArrayEquals(list, result[0].toLongList());
      assertEquals(0, result[1].toLong());
    }
    IValue triple = IValue.tupleFrom(IValue.from(1), IValue.from(2), IValue.from(3));
    assertEquals(6, call("tupleIntSumReturnTuple", triple).toTuple()[1].toLong());
    Map<Long, IValue> byNumber = Collections.singletonMap(Long.MIN_VALUE, IValue.from(1));
    assertNotNull(
        call("eqDictIntKeyIntValue", IValue.dictLongKeyFrom(byNumber))
            .toDictLongKey()
            .get(Long.MIN_VALUE));
    IValue empty = IValue.dictStringKeyFrom(Collections.emptyMap());
    assertTrue(call("eqDictStrKeyIntValue", empty).toDictStringKey().isEmpty());
  }

  @Test
  public void views() {
    IValue three = IValue.from(Tensor.fromBlob(new float[] {3}, new long[] {1}));
    assertTrue(module.forward(three).isNull());
    assertArrayEquals(new long[0], call("newEmptyShapeWithItem", three).toTensor().shape());
    assertEquals(200, call("testAliasWithOffset").toTensorList()[1].getDataAsLongArray()[0]);
    assertLongs(call("testNonContiguous"), MemoryFormat.CONTIGUOUS, 100, 300);
  }

  @Test
  public void layouts() {
    long[] shape = {1, 2, 1, 2};
    IValue planar = longs(MemoryFormat.CONTIGUOUS, shape, 1, 2, 3, 4);
    IValue interleaved = longs(MemoryFormat.CHANNELS_LAST, shape, 1, 3, 2, 4);
    assertLongs(call("eqTensor", interleaved), MemoryFormat.CHANNELS_LAST, 1, 3, 2, 4);
    assertLongs(call("contiguous", interleaved), MemoryFormat.CONTIGUOUS, 1, 2, 3, 4);
    assertLongs(call("contiguousChannelsLast", planar), MemoryFormat.CHANNELS_LAST, 1, 3, 2, 4);
    IValue volume = longs(MemoryFormat.CONTIGUOUS, new long[] {1, 2, 1, 1, 2}, 1, 2, 3, 4);
    assertLongs(
        call("contiguousChannelsLast3d", volume), MemoryFormat.CHANNELS_LAST_3D, 1, 3, 2, 4);

    IValue weight = longs(MemoryFormat.CONTIGUOUS, new long[] {2, 2, 1, 1}, 2, 0, 0, -1);
    assertLongs(
        call("conv2d", interleaved, weight, IValue.from(false)), MemoryFormat.CONTIGUOUS, 2, 4, -3,
        -4);
    assertLongs(
        call("conv2d", planar, weight, IValue.from(true)), MemoryFormat.CHANNELS_LAST, 2, -3, 4,
        -4);
  }
}
