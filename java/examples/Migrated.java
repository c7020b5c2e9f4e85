import android.content.res.AssetManager;
import android.graphics.Bitmap;
import org.pytorch.IValue;
import org.pytorch.LiteModuleLoader;
import org.pytorch.Module;
import org.pytorch.Tensor;
import org.pytorch.torchvision.TensorImageUtils;

final class Migrated {
  static float[] run(AssetManager assets, Bitmap bitmap) {
    Module module = LiteModuleLoader.loadModuleFromAsset(assets, "model.ptl");
    Tensor input =
        TensorImageUtils.bitmapToFloat32Tensor(
            bitmap,
            TensorImageUtils.TORCHVISION_NORM_MEAN_RGB,
            TensorImageUtils.TORCHVISION_NORM_STD_RGB);
    float[] output = module.forward(IValue.from(input)).toTensor().getDataAsFloatArray();
    module.destroy();
    return output;
  }
}
