import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.pytorch.IValue;
import org.pytorch.LiteModuleLoader;
import org.pytorch.Module;
import org.pytorch.Tensor;

/** Footprint CLASSIFIER DETECTOR: the memory and the collections that org.pytorch costs an app. */
final class Footprint {
  private static final int FRAMES = 300;

  private static long privateMegabytes() throws IOException {
    return Files.readAllLines(Paths.get("/proc/self/status")).stream()
        .filter(line -> line.startsWith("RssAnon:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1_000_000)
        .sum();
  }

  private static long fullCollections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(collector -> collector.getName().equals("G1 Old Generation"))
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .reduce(Long::sum)
        .orElseThrow(() -> new IllegalStateException("Run with -XX:+UseG1GC"));
  }

  /** As PyTorch's demo apps do for each frame. */
  private static float[] scores(Module module, int side) {
    long[] shape = {1, 3, side, side};
    Tensor input = Tensor.fromBlob(Tensor.allocateFloatBuffer(3 * side * side), shape);
    return module.forward(IValue.from(input)).toTensor().getDataAsFloatArray();
  }

  public static void main(String[] arguments) throws IOException {
    // First, so that the library is loaded, as PyTorch's is before it is measured.
    Module detector = LiteModuleLoader.load(arguments[1]);
    long before = privateMegabytes();
    Module classifier = LiteModuleLoader.load(arguments[0]);
    scores(classifier, 224);
    System.out.println("org.pytorch holds " + (privateMegabytes() - before) + " MB");
    classifier.destroy();

    for (int frame = 0; frame < FRAMES; ++frame) {
      scores(detector, 640);
    }
    System.out.println(FRAMES + " frames force " + fullCollections() + " full collections");
  }
}
