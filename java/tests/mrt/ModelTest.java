package mrt;

import static mrt.Testing.assertFails;
import static mrt.Testing.assertFloats;
import static mrt.Testing.file;
import static mrt.Testing.start;
import static mrt.Testing.vector;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import android.content.res.AssetManager;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.junit.Test;

public class ModelTest {
  private static byte[] toolboxAt(int offset) throws IOException {
    byte[] model = Files.readAllBytes(file("toolbox.ptl").toPath());
    byte[] padded = new byte[offset + model.length];
    System.arraycopy(model, 0, padded, offset, model.length);
    return padded;
  }

  private static void assertRuns(Model toolbox) {
    assertFloats(toolbox.newSession().forward(vector(1, 2)), 6, 12);
  }

  @Test
  public void everyFormatMatchesPyTorch() {
    Value input = Value.load(file("convnet.inputs.pt")).get(0);
    float[] expected = Value.load(file("convnet.expected.pt")).asTensor().toFloatArray();
    for (String name : new String[] {"convnet.ptl", "convnet.pt", "convnet.ff"}) {
      Session session = start(name);
      assertArrayEquals(expected, session.forward(input).asTensor().toFloatArray(), 1e-5f);
      session.setHalfPrecision(true);
      assertArrayEquals(expected, session.forward(input).asTensor().toFloatArray(), 1e-2f);
    }
  }

  @Test
  public void loadsFromAnyBufferAtAnyPosition() throws IOException {
    byte[] bytes = toolboxAt(1);
    ByteBuffer heap = ByteBuffer.wrap(bytes);
    ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length).put(bytes);
    for (ByteBuffer buffer : new ByteBuffer[] {heap, heap.asReadOnlyBuffer(), direct}) {
      buffer.position(1);
      assertRuns(Model.load(buffer));
      assertEquals(1, buffer.position());
    }
  }

  @Test
  public void aDirectBufferLivesAsLongAsItsModel() throws Exception {
    ByteBuffer buffer = ByteBuffer.allocateDirect(toolboxAt(0).length).put(toolboxAt(0));
    buffer.flip();
    Model model = Model.load(buffer);
    Session session = model.newSession();
    WeakReference<ByteBuffer> watch = new WeakReference<>(buffer);
    buffer = null;
    model.close();
    assertFalse(Testing.isCollected(watch));
    assertEquals(1, session.call("count", Value.of(4)).asLong());
    session.close();
    assertTrue(Testing.isCollected(watch));
  }

  @Test
  public void loadsFromAStream() throws IOException {
    assertRuns(Model.load(new ByteArrayInputStream(toolboxAt(0))));
    InputStream broken =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw new IOException("wrong key");
          }
        };
    assertFails(IOException.class, "wrong key", () -> Model.load(broken));
  }

  @Test
  public void loadsAnAssetInPlaceUnlessItIsCompressed() throws IOException {
    for (boolean isCompressed : new boolean[] {true, false}) {
      File apk = Files.write(Files.createTempFile("app", ".apk"), toolboxAt(4100)).toFile();
      AssetManager assets = new AssetManager(apk, "model.ptl", 4100, isCompressed);
      try (Model model = Assets.load(assets, "model.ptl")) {
        String mappings = new String(Files.readAllBytes(Paths.get("/proc/self/maps")), "UTF-8");
        assertEquals(!isCompressed, mappings.contains(apk.getName()));
        assertRuns(model);
      }
      assertThrows(FileNotFoundException.class, () -> Assets.load(assets, "absent.ptl"));
    }
  }

  @Test
  public void describesItself() {
    Model model = Model.load(file("toolbox.ptl"));
    assertEquals("forward", model.methods().get(0));
    assertTrue(model.methods().contains("echo"));
    assertEquals("count(turns: int) -> int", model.describe("count").get("signature").asString());
    assertEquals("toolbox", Text.decode(model.extraFile("model_name")));
    assertNull(model.extraFile("absent"));
  }

  @Test
  public void loadsAConvertedModel() throws IOException {
    File converted = new File("testdata/mrt/v1_toolbox.mrt");
    Model.Options verify = new Model.Options().setVerifyChecksums(true);
    Model model = Model.load(converted, verify);
    assertEquals("toolbox.ptl", model.metadata().get("origin"));
    assertRuns(model);

    byte[] damaged = Files.readAllBytes(converted.toPath());
    damaged[damaged.length - 1] ^= 1;
    assertFails(MrtException.class, "checksum", () -> Model.load(ByteBuffer.wrap(damaged), verify));
  }

  @Test
  public void refusesBadFiles() throws IOException {
    assertFails(MrtException.Io.class, "absent🙂.ptl", () -> start("absent🙂.ptl"));
    assertFails(MrtException.InvalidArgument.class, "zero", () -> start("toolbox.ptl\0.txt"));
    assertFails(MrtException.Unsupported.class, "99", () -> start("version99.ptl"));
    assertFails(MrtException.MissingOperator.class, "example::scale", () -> start("custom.ptl"));
    ByteBuffer half = ByteBuffer.wrap(toolboxAt(0), 0, toolboxAt(0).length / 2);
    assertThrows(MrtException.MalformedFile.class, () -> Model.load(half));
    assertThrows(MrtException.class, () -> Model.load(ByteBuffer.allocateDirect(0)));
    assertThrows(NullPointerException.class, () -> Model.load(file("toolbox.ptl"), null));
  }

  @Test
  public void followsOptions() {
    Model.Options options = new Model.Options().setOperatorCheck(Model.OperatorCheck.WHEN_REACHED);
    Session custom = Model.load(file("custom.ptl"), options).newSession();
    assertThrows(MrtException.MissingOperator.class, () -> custom.forward(vector(1, 2)));

    options.setLimit(Model.Limit.SESSION_MEMORY, 1000);
    Session small = Model.load(file("toolbox.ptl"), options).newSession();
    assertThrows(MrtException.LimitExceeded.class, () -> small.forward(vector(new float[1000])));

    options.setPass("absent", false);
    assertFails(MrtException.class, "no pass", () -> Model.load(file("toolbox.ptl"), options));
  }
}
