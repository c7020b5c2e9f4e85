import java.io.File;
import mrt.Model;
import mrt.Session;
import mrt.Tensor;
import mrt.Value;

public final class Classify {
  public static void main(String[] arguments) {
    String drawing =
        "  ####  " + "     #  " + "    ##  " + "  ##### "
            + "   ##   " + "   #    " + "  ##    " + "  #     ";
    float[] pixels = new float[64];
    for (int i = 0; i < pixels.length; ++i) {
      pixels[i] = drawing.charAt(i) == '#' ? 0 : 1;
    }

    try (Model model = Model.load(new File(arguments[0]));
        Session session = model.newSession();
        Tensor input = Tensor.of(pixels, 1, 1, 8, 8);
        Value output = session.forward(input)) {
      float[] scores = output.asTensor().toFloatArray();
      int best = 0;
      for (int i = 1; i < scores.length; ++i) {
        best = scores[i] > scores[best] ? i : best;
      }
      System.out.println("class " + best);
    }
  }
}
