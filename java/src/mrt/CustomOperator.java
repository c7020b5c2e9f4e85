package mrt;

/** The work of an operator that a model needs and mrt lacks. */
public interface CustomOperator {
  /**
   * Called on the thread of a call, perhaps in several sessions at once. The arguments have their
   * defaults filled in, and are closed afterwards, as is the result. Several results are a tuple.
   * An exception ends the call, and is the cause of its {@link MrtException}.
   */
  Value run(Value... arguments) throws Exception;
}
