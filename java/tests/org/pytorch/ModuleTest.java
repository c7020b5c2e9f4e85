package org.pytorch;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import android.content.res.AssetManager;
import com.facebook.soloader.nativeloader.NativeLoader;
import com.facebook.soloader.nativeloader.SystemDelegate;
import java.io.File;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.Test;

public class ModuleTest {
  private static final String BINDINGS = "testdata/models/bindings.ptl";
  private static final float[] PLANAR = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  private static final float[] INTERLEAVED = {0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11};
  private static final long[] PICTURE = {1, 3, 2, 2};

  private final Module module = LiteModuleLoader.load(BINDINGS);

  private IValue echo(IValue value) {
    return module.runMethod("echo", value);
  }

  private void assertResult(String method, Tensor input, MemoryFormat format, float... elements) {
    Tensor result = module.runMethod(method, IValue.from(input)).toTensor();
    assertEquals(format, result.memoryFormat());
    assertArrayEquals(elements, result.getDataAsFloatArray(), 0);
  }

  @Test
  public void everyKindSurvivesACall() {
    assertTrue(echo(IValue.optionalNull()).isNull());
    assertTrue(echo(IValue.from(true)).toBool());
    assertEquals(Long.MIN_VALUE, echo(IValue.from(Long.MIN_VALUE)).toLong());
    assertEquals(0.1, echo(IValue.from(0.1)).toDouble(), 0);
    assertEquals("é\0🙂", echo(IValue.from("é\0🙂")).toStr());
    assertArrayEquals(new boolean[] {true, false}, echo(IValue.listFrom(true, false)).toBoolList());
    assertArrayEquals(new long[] {1, 2}, echo(IValue.listFrom(1L, 2L)).toLongList());
    assertArrayEquals(new double[] {0.5}, echo(IValue.listFrom(0.5)).toDoubleList(), 0);
    Tensor tensor = Tensor.fromBlob(PLANAR, PICTURE);
    assertEquals(12, echo(IValue.listFrom(tensor, tensor)).toTensorList()[1].numel());
    IValue text = IValue.from("a");
    assertEquals("a", echo(IValue.listFrom(text)).toList()[0].toStr());
    assertEquals("a", echo(IValue.tupleFrom(IValue.from(1), text)).toTuple()[1].toStr());
    IValue byName = IValue.dictStringKeyFrom(Collections.singletonMap("k", text));
    assertEquals("a", echo(byName).toDictStringKey().get("k").toStr());
    IValue byNumber = IValue.dictLongKeyFrom(Collections.singletonMap(3L, text));
    assertEquals("a", echo(byNumber).toDictLongKey().get(3L).toStr());

    assertThrows(IllegalStateException.class, text::toLong);
    assertThrows(IllegalArgumentException.class, () -> IValue.listFrom(text, byName));
  }

  @Test
  public void aListIsOfItsDeclaredKindWhateverItHolds() {
    for (long count : new long[] {0, 2}) {
      IValue[] lists = module.runMethod("lists", IValue.from(count)).toTuple();
      assertEquals(count, lists[0].toLongList().length);
      assertFalse(lists[0].isList());
      assertEquals(count, lists[1].toTensorList().length);
      assertEquals(count, lists[2].toList().length);
      assertTrue(count == 0 || lists[3].toDictLongKey().get(0L).isDoubleList());
      assertTrue(lists[3].isDictLongKey());
    }
  }

  @Test
  public void layoutsAreThoseOfPyTorch() {
    Tensor planar = Tensor.fromBlob(PLANAR, PICTURE);
    Tensor interleaved = Tensor.fromBlob(INTERLEAVED, PICTURE, MemoryFormat.CHANNELS_LAST);
    assertResult("channels_last", planar, MemoryFormat.CHANNELS_LAST, INTERLEAVED);
    assertResult("row_major", interleaved, MemoryFormat.CONTIGUOUS, PLANAR);
    assertResult(
        "forward", planar, MemoryFormat.CONTIGUOUS, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22);
    assertResult(
        "forward", interleaved, MemoryFormat.CHANNELS_LAST, 0, 8, 16, 2, 10, 18, 4, 12, 20, 6, 14,
        22);
    Tensor volume = Tensor.fromBlob(PLANAR, new long[] {1, 3, 2, 1, 2});
    assertResult("channels_last", volume, MemoryFormat.CHANNELS_LAST_3D, INTERLEAVED);
    Tensor matrix = Tensor.fromBlob(PLANAR, new long[] {3, 4});
    assertResult("transpose", matrix, MemoryFormat.CONTIGUOUS, INTERLEAVED);
  }

  @Test
  public void buffersAreSharedAndArraysAreCopied() {
    FloatBuffer buffer = Tensor.allocateFloatBuffer(2);
    Tensor shared = Tensor.fromBlob(buffer, new long[] {2});
    buffer.put(1).put(2);
    assertResult("scribble", shared, MemoryFormat.CONTIGUOUS, 2, 3);
    assertEquals(3, buffer.get(1), 0);
    assertEquals(2, buffer.position());

    float[] array = {1};
    Tensor copied = Tensor.fromBlob(array, new long[] {1});
    array[0] = 9;
    assertResult("echo", copied, MemoryFormat.CONTIGUOUS, 1);
  }

  @Test
  public void fillsInExtraFiles() {
    Map<String, String> files = new HashMap<>();
    files.put("model_name", "");
    files.put("absent", "as before");
    LiteModuleLoader.load("testdata/models/toolbox.ptl", files, Device.CPU);
    assertEquals("toolbox", files.get("model_name"));
    assertEquals("", files.get("absent"));
  }

  private static float[] dropped(Module module) {
    Tensor input = Tensor.fromBlob(new float[] {1, 2}, new long[] {2});
    return module.forward(IValue.from(input)).toTensor().getDataAsFloatArray();
  }

  @Test
  public void onlyTheFullLoadersCallEval() {
    AssetManager assets = new AssetManager(new File("testdata/models/settings.pt"), "a", 0, false);
    float[] doubled = {2, 4};
    assertArrayEquals(doubled, dropped(Module.load("testdata/models/settings.pt")), 1e-3f);
    assertArrayEquals(
        doubled, dropped(PyTorchAndroid.loadModuleFromAsset(assets, "a")), 1e-3f);
    // A batch of equal rows is normalised to zeros.
    assertArrayEquals(
        new float[2], dropped(LiteModuleLoader.load("testdata/models/settings.ptl")), 1e-3f);
  }

  @Test
  public void aModuleWithoutStateTakesCallsSideBySideAndIsSeededAnew() throws Exception {
    Module first = Module.load("testdata/models/stateless.ptl");
    Module second = Module.load("testdata/models/stateless.ptl");
    assertTrue(first.runMethod("draw").toDouble() != second.runMethod("draw").toDouble());

    // The first call can end only after the second has run.
    Tensor flag = Tensor.fromBlob(new long[] {0}, new long[] {1});
    FutureTask<IValue> waiting = new FutureTask<>(() -> first.forward(IValue.from(flag)));
    new Thread(waiting).start();
    while (flag.getDataAsLongArray()[0] == 0) {
      Thread.yield();
    }
    first.runMethod("release", IValue.from(flag));
    assertEquals(2, waiting.get().toLong());
  }

  @Test
  public void pyTorchsLibrariesNeedNoLoading() {
    NativeLoader.initIfUninitialized(new SystemDelegate());
    assertTrue(NativeLoader.loadLibrary("pytorch_jni"));
    assertTrue(NativeLoader.loadLibrary("torchvision_ops"));
    assertThrows(UnsatisfiedLinkError.class, () -> NativeLoader.loadLibrary("absent"));
  }

  @Test
  public void itsFileMayBeRewritten() throws Exception {
    Path path = Files.createTempFile("model", ".ptl");
    Module loaded =
        Module.load(Files.write(path, Files.readAllBytes(Paths.get(BINDINGS))).toString());
    Files.write(path, new byte[0]);
    IValue index = IValue.from(Tensor.fromBlob(new long[] {9}, new long[] {1}));
    assertEquals(39, loaded.runMethod("embed", index).toTensor().getDataAsFloatArray()[3], 0);
  }

  @Test
  public void refusesAsPyTorchDoes() {
    IValue tensor = IValue.from(Tensor.fromBlob(PLANAR, PICTURE));
    AssetManager assets = new AssetManager(new File(BINDINGS), "model.ptl", 0, true);
    Class<IllegalArgumentException> refusal = IllegalArgumentException.class;
    assertThrows(refusal, () -> module.runMethod("absent"));
    assertThrows(refusal, () -> module.runMethod("narrow_types", tensor));
    assertThrows(refusal, () -> PyTorchAndroid.setNumThreads(0));
    assertThrows(refusal, () -> LitePyTorchAndroid.loadModuleFromAsset(assets, "absent"));
    assertThrows(RuntimeException.class, () -> module.runMethod("embed", tensor));

    LitePyTorchAndroid.setNumThreads(2);
    Module asset = PyTorchAndroid.loadModuleFromAsset(assets, "model.ptl", Device.VULKAN);
    assertTrue(asset.forward(tensor).isTensor());
  }

  @Test(timeout = 60_000)
  public void destroyDuringCallsIsSafe() throws InterruptedException {
    IValue picture = IValue.from(Tensor.fromBlob(new float[3 << 14], new long[] {1, 3, 128, 128}));
    FutureTask<Void> calls =
        new FutureTask<>(
            () -> {
              while (true) {
                module.forward(picture);
              }
            });
    new Thread(calls).start();
    Thread.sleep(50);
    module.destroy();
    module.destroy();
    Throwable failure = assertThrows(ExecutionException.class, calls::get).getCause();
    assertTrue(failure instanceof IllegalStateException);
  }
}
