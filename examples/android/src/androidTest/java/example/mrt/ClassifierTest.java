package example.mrt;

import static org.junit.Assert.assertEquals;

import android.content.res.AssetManager;
import android.graphics.BitmapFactory;
import androidx.test.platform.app.InstrumentationRegistry;
import java.io.IOException;
import java.io.InputStream;
import mrt.Frames;
import org.junit.Test;

public class ClassifierTest {
  @Test
  public void readsASeven() throws IOException {
    AssetManager assets =
        InstrumentationRegistry.getInstrumentation().getTargetContext().getAssets();
    try (Classifier classifier = new Classifier(assets);
        InputStream picture = assets.open("seven.png")) {
      assertEquals(7, classifier.classify(Frames.of(BitmapFactory.decodeStream(picture))));
    }
  }
}
