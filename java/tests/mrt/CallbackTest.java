package mrt;

import static mrt.Testing.assertFails;
import static mrt.Testing.assertFloats;
import static mrt.Testing.file;
import static mrt.Testing.vector;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class CallbackTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final List<String> heard = new ArrayList<>();

  private static Session start(String name, Model.Options options) {
    try (Model model = Model.load(file(name), options)) {
      return model.newSession(1);
    }
  }

  @Test
  public void anOperatorGetsDefaultsAndItsExceptionIsTheCause() {
    Exception failure = new IOException("too large");
    Model.Options options =
        new Model.Options()
            .addOperator(
                "example::halves(Tensor x) -> (Tensor, Tensor)",
                arguments -> Value.tuple(arguments[0], vector(100)))
            .addOperator(
                "example::scale(Tensor x, float factor=2.) -> Tensor",
                arguments -> {
                  if (arguments[1].asDouble() == 10) {
                    throw failure;
                  }
                  return Mrt.callOperator("aten::mul", arguments);
                });
    Session session = start("custom.ptl", options);
    assertSame(
        failure,
        assertThrows(MrtException.class, () -> session.call("scale", vector(1))).getCause());
    assertFloats(session.forward(vector(3)), 106);

    options.addOperator("example::halves(Tensor x) -> (Tensor, Tensor)", arguments -> vector(1));
    assertFails(
        MrtException.class, "a tuple of 2", () -> start("custom.ptl", options).forward(vector(1)));
  }

  @Test
  public void theLogAndTheObserverHearOfLoadsAndCalls() {
    Model.Options options =
        new Model.Options()
            .setLog((level, line) -> heard.add(level + " " + line.substring(0, 6)))
            .setObserver((event, details) -> heard.add(event.name()));
    start("settings.ptl", options).call("advance", Value.of(7));
    assertEquals(
        Arrays.asList(
            "LOAD_STARTED",
            "WARNING the mo",
            "LOAD_ENDED",
            "CALL_STARTED",
            "INFO step 7",
            "CALL_ENDED"),
        heard);
  }

  @Test
  public void aProfilerIsLetGoWhenItIsReplaced() throws InterruptedException {
    Session session = Testing.start("toolbox.ptl");
    Profiler profiler = (name, arguments, start, end) -> heard.add(name + " " + (end >= start));
    session.setProfiler(profiler);
    session.forward(vector(1, 2));
    assertTrue(heard.toString(), heard.get(0).matches("aten::.* true"));
    WeakReference<Profiler> reference = new WeakReference<>(profiler);
    profiler = null;
    session.setProfiler(null);
    assertTrue(Testing.isCollected(reference));
  }

  @Test
  public void aWeightIsReplacedAndALoadIsCancelledFromInside() {
    Model.Options options = new Model.Options().setEval(true);
    options.setWeightCallback((name, weight) -> name.endsWith("norm.weight") ? vector(0, 0) : null);
    assertFloats(start("settings.pt", options).forward(vector(1, 2)), 0, 0);
    options.setWeightCallback(
        (name, weight) -> {
          options.cancel();
          return null;
        });
    assertFails(MrtException.Cancelled.class, "load", () -> start("settings.pt", options));
  }

  @Test
  public void aConversionReportsProgressAndKeepsAnAttribute() throws IOException {
    File output = folder.newFile();
    new Conversion(Conversion.Format.MRT)
        .setMetadata("version", "12")
        .strip(Conversion.Detail.SOURCE_LOCATIONS)
        .setProgress((stage, done, total) -> heard.add(stage))
        .convert(
            file("settings.pt"),
            new Model.Options().setEval(true).keepAttribute("voice.gain"),
            output);
    assertTrue(heard.contains("writing"));
    Value description = Model.inspect(output, new Model.Options());
    assertEquals("12", description.get("metadata").get("version").asString());
    Session session = Model.load(output).newSession(1);
    session.setAttribute("voice.gain", Value.of(0));
    assertEquals(Value.of(0.0), session.getAttribute("voice.gain"));
    assertFloats(session.forward(vector(1, 2)), 0, 0);
  }

  @Test
  public void aValueIsWrittenToAFileOrAStream() throws IOException {
    File saved = folder.newFile();
    vector(1, 2).save(saved, Value.Format.NPY);
    assertFloats(Value.load(saved), 1, 2);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    vector(1, 2).write(bytes, Value.Format.NPY);
    assertTrue(Arrays.equals(Files.readAllBytes(saved.toPath()), bytes.toByteArray()));

    OutputStream closed = Files.newOutputStream(saved.toPath());
    closed.close();
    assertThrows(IOException.class, () -> vector(1).write(closed, Value.Format.PT));
  }
}
