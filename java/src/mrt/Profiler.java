package mrt;

/** Hears of each operator that has run. */
public interface Profiler {
  /** The arguments are in short, and the times are on a steady clock. */
  void onOperator(String name, String arguments, long startNanoseconds, long endNanoseconds);
}
