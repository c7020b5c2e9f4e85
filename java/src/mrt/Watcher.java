package mrt;

/** Sees each operator that has run, with its layer. An exception from it ends the call. */
public interface Watcher {
  /** The step is a dict, whose keys {@code mrt.h} lists. Close it to free its results at once. */
  void onStep(Value step) throws Exception;
}
