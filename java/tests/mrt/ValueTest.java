package mrt;

import static mrt.Testing.assertFails;
import static mrt.Testing.assertFloats;
import static mrt.Testing.file;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import org.junit.Test;

public class ValueTest {
  private final Session toolbox = Testing.start("toolbox.ptl");
  private final Random random = new Random(1);

  private String randomText(int first) {
    int[] limits = {0x80, 0xd800, 0x110000};
    StringBuilder text = new StringBuilder();
    for (int i = random.nextInt(6); i > 0; --i) {
      int plane = random.nextInt(3);
      int start = plane == 2 ? 0x10000 : first;
      text.appendCodePoint(start + random.nextInt(limits[plane] - start));
    }
    return text.toString();
  }

  private Value randomValue(int depth) {
    Map<String, Value> attributes = new LinkedHashMap<>();
    Map<Value, Value> entries = new LinkedHashMap<>();
    for (int i = depth == 0 ? 0 : random.nextInt(4); i > 0; --i) {
      Value item = randomValue(depth - 1);
      attributes.put(randomText(1), item);
      entries.put(i % 2 == 0 ? Value.of(random.nextLong()) : Value.of(randomText(0)), item);
    }
    Value[] choices = {
      Value.NONE,
      Value.of(random.nextBoolean()),
      Value.of(random.nextLong()),
      Value.of(random.nextGaussian()),
      Value.complex(random.nextDouble(), -1),
      Value.of("\0" + randomText(0)),
      Value.device("cpu"),
      Value.list(entries.values()),
      Value.tuple(entries.values().toArray(new Value[0])),
      Value.dict(entries),
      Value.object("__torch__.Box", attributes),
      Value.enumMember("__torch__.Side", Value.of(randomText(0)))
    };
    return choices[random.nextInt(choices.length)];
  }

  @Test
  public void everyValueSurvivesACall() {
    for (int i = 0; i < 2000; ++i) {
      Value value = randomValue(3);
      assertEquals(value, toolbox.call("echo", value));
    }
    assertNotEquals(Value.list(Value.of(1)), Value.list(Value.of(1.0)));
  }

  @Test
  public void readsWhatPyTorchSaved() {
    Value values = Value.load(file("values.pt"));
    Value plain = values.get("plain");
    assertEquals(
        "LIST[None, true, -1099511627776, 0.5, COMPLEX[1.0, -2.0], naïve, cpu, TUPLE[1, 2]]",
        plain.toString());
    assertArrayEquals(new double[] {1, -2}, plain.get(4).asComplex(), 0);
    assertFloats(values.get("views").get(0), 0, 3, 1, 4, 2, 5);
    assertEquals(DType.COMPLEX64, values.get("dtypes").get(3).asTensor().dtype());
    assertFails(MrtException.NotFound.class, "absent", () -> values.get("absent"));
    assertFails(IllegalStateException.class, "LIST", plain::asTensor);
  }

  @Test
  public void aNamedTupleKeepsItsNames() {
    Value input = Value.load(file("language.inputs.pt")).get(0);
    Value summary = Testing.start("language.pt").forward(input).get(1);
    assertEquals("__torch__.Summary", summary.className());
    assertEquals(226, summary.get("total").asDouble(), 0);
  }

  @Test
  public void nestingIsBounded() {
    assertEquals(nest(190), toolbox.call("echo", nest(190)));
    assertFails(MrtException.LimitExceeded.class, "nested", () -> nest(100_000));
  }

  private static Value nest(int depth) {
    Value value = Value.NONE;
    for (int i = 0; i < depth; ++i) {
      value = Value.list(value);
    }
    return value;
  }
}
