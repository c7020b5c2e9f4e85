import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import android.content.res.AssetManager;
import android.graphics.Bitmap;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.PrintStream;
import org.junit.Test;

public class ExamplesTest {
  @Test
  public void classifyFindsTheSeven() {
    PrintStream original = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true));
    try {
      Classify.main(new String[] {"testdata/digits/digits.ptl"});
    } finally {
      System.setOut(original);
    }
    assertEquals("class 7\n", printed.toString());
  }

  @Test
  public void aProgramForPyTorchMobileRuns() {
    File doubler = new File("testdata/models/bindings.ptl");
    Bitmap red = Bitmap.createBitmap(new int[] {0xffff0000}, 1, 1, Bitmap.Config.ARGB_8888);
    assertArrayEquals(
        new float[] {2 * 0.515f / 0.229f, 2 * -0.456f / 0.224f, 2 * -0.406f / 0.225f},
        Migrated.run(new AssetManager(doubler, "model.ptl", 0, false), red),
        1e-5f);
  }
}
