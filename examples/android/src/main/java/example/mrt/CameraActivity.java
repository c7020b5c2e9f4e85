package example.mrt;

import android.Manifest;
import android.os.Bundle;
import android.widget.FrameLayout;
import android.widget.TextView;
import androidx.activity.ComponentActivity;
import androidx.activity.result.contract.ActivityResultContracts;
import androidx.annotation.OptIn;
import androidx.camera.core.ExperimentalGetImage;
import androidx.camera.core.ImageProxy;
import androidx.camera.view.LifecycleCameraController;
import androidx.camera.view.PreviewView;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import mrt.Frames;

/** Shows what the camera sees, and the digit in it. */
public final class CameraActivity extends ComponentActivity {
  private final ExecutorService worker = Executors.newSingleThreadExecutor();
  private LifecycleCameraController camera;
  private Classifier classifier;
  private TextView label;

  @Override
  protected void onCreate(Bundle state) {
    super.onCreate(state);
    try {
      classifier = new Classifier(getAssets());
    } catch (IOException cause) {
      throw new IllegalStateException(cause);
    }
    camera = new LifecycleCameraController(this);
    camera.setImageAnalysisAnalyzer(worker, this::analyse);
    PreviewView preview = new PreviewView(this);
    preview.setController(camera);
    label = new TextView(this);
    label.setTextSize(96);
    FrameLayout screen = new FrameLayout(this);
    screen.addView(preview);
    screen.addView(label);
    setContentView(screen);

    registerForActivityResult(
            new ActivityResultContracts.RequestPermission(),
            isGranted -> {
              if (isGranted) {
                camera.bindToLifecycle(this);
              }
            })
        .launch(Manifest.permission.CAMERA);
  }

  @OptIn(markerClass = ExperimentalGetImage.class)
  private void analyse(ImageProxy image) {
    try {
      int degrees = image.getImageInfo().getRotationDegrees();
      long digit = classifier.classify(Frames.of(image.getImage()).setOrientation(degrees, false));
      runOnUiThread(() -> label.setText(String.valueOf(digit)));
    } finally {
      image.close();
    }
  }

  @Override
  public void onTrimMemory(int level) {
    super.onTrimMemory(level);
    classifier.trim();
  }

  @Override
  protected void onDestroy() {
    super.onDestroy();
    camera.clearImageAnalysisAnalyzer();
    worker.execute(classifier::close);
    worker.shutdown();
  }
}
