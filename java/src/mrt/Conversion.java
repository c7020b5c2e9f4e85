package mrt;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Writes a model in another format. Each setter returns this conversion. */
public final class Conversion {
  /** What to write. */
  public enum Format {
    /** Compiled, with packed weights. It opens at once, on every CPU. */
    MRT,
    /** A MegEngine graph. */
    MGE
  }

  /** What a model runs without. */
  public enum Detail {
    /** The module paths and source lines that errors show. */
    SOURCE_LOCATIONS,
    /** Of a MegEngine graph. */
    OPERATOR_NAMES,
    /** Of a MegEngine graph. */
    VARIABLE_NAMES,
    /** Of a MegEngine graph. */
    WEIGHT_NAMES
  }

  /** What to round the weights of layers to. */
  public enum Weights {
    /** As the model has them. */
    UNCHANGED,
    /** Half the size of float32, and nearly the same results. */
    FLOAT16,
    /** About a quarter of the size. */
    INT8,
    /** About a seventh of the size, at a cost in accuracy. */
    INT4
  }

  /** Hears how far a conversion has come. */
  public interface Progress {
    /** The stage is "compiling", "shrinking" or "writing". An exception ends the conversion. */
    void onProgress(String stage, long done, long total) throws Exception;
  }

  private final Format format;
  private final Set<Detail> stripped = EnumSet.noneOf(Detail.class);
  private final Map<String, String> metadata = new LinkedHashMap<>();
  private final Map<String, String> aliases = new LinkedHashMap<>();
  private final List<String> keptLayers = new ArrayList<>();
  private Weights weights = Weights.UNCHANGED;
  private boolean preferSize;
  private List<Value> exampleInputs;
  private Progress progress;

  /** Makes one that keeps all that the format has a place for. */
  public Conversion(Format format) {
    this.format = Objects.requireNonNull(format);
  }

  /** Leaves a detail out. */
  public Conversion strip(Detail detail) {
    stripped.add(detail);
    return this;
  }

  /** Stores a weight that is needed both packed and plain only once, and packs it at each load. */
  public Conversion setPreferSize(boolean prefer) {
    preferSize = prefer;
    return this;
  }

  /** Shrinks the weights of a .mrt file. The report then describes each in "layers". */
  public Conversion setWeights(Weights weights) {
    this.weights = Objects.requireNonNull(weights);
    return this;
  }

  /** Leaves alone the weights of the modules that match a pattern, such as "layers.*.mlp". */
  public Conversion keepLayers(String pattern) {
    keptLayers.add(pattern);
    return this;
  }

  /** Adds to the model's own metadata, or replaces an item of it. */
  public Conversion setMetadata(String key, String value) {
    metadata.put(key, value);
    return this;
  }

  /** Gives the arguments of {@code forward} to fix a MegEngine graph for. */
  public Conversion setExampleInputs(Value... arguments) {
    exampleInputs = new ArrayList<>(Arrays.asList(arguments));
    return this;
  }

  /** Gives an output of a MegEngine graph a further name. */
  public Conversion addOutputAlias(String alias, String output) {
    aliases.put(alias, output);
    return this;
  }

  /** Sets who hears of the progress, or null. */
  public Conversion setProgress(Progress progress) {
    this.progress = progress;
    return this;
  }

  /**
   * Loads a model with the options, and writes it. If this fails, an older file stays whole.
   * Returns a dict with "format", "size" in bytes and "operator_count".
   */
  public Value convert(File model, Model.Options options, File output) {
    long[] conversion = {0};
    try (Load load = new Load(Sources.open(model), options)) {
      CApi.mrt_conversion_new(format.ordinal(), conversion);
      applyTo(conversion[0]);
      long[] report = {0};
      CApi.mrt_convert(load.source, load.options, conversion[0], output.getPath(), report);
      return ValueReader.take(report[0]);
    } finally {
      CApi.mrt_conversion_release(conversion[0]);
    }
  }

  private void applyTo(long conversion) {
    for (Detail detail : stripped) {
      CApi.mrt_conversion_set_keep(conversion, detail.ordinal(), false);
    }
    for (Map.Entry<String, String> item : metadata.entrySet()) {
      CApi.mrt_conversion_set_metadata(conversion, item.getKey(), item.getValue());
    }
    for (Map.Entry<String, String> alias : aliases.entrySet()) {
      CApi.mrt_conversion_add_output_alias(conversion, alias.getKey(), alias.getValue());
    }
    CApi.mrt_conversion_set_weights(conversion, weights.ordinal());
    for (String pattern : keptLayers) {
      CApi.mrt_conversion_add_kept_layers(conversion, pattern);
    }
    CApi.mrt_conversion_set_prefer_size(conversion, preferSize);
    if (progress != null) {
      CApi.mrt_conversion_set_progress(
          conversion, CApi.ProgressRelay(), CApi.Unpinner(), Relays.ofProgress(progress).pin());
    }
    if (exampleInputs != null) {
      long[] handles = ValueWriter.write(exampleInputs);
      try {
        CApi.mrt_conversion_set_example_inputs(conversion, handles, handles.length);
      } finally {
        ValueWriter.release(handles);
      }
    }
  }
}
