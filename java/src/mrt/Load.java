package mrt;

/** The C handles of one load, inspection or conversion, which its options can cancel. */
final class Load implements AutoCloseable {
  final long source;
  final long options;
  private final Model.Options owner;

  /** Takes over the source. */
  Load(long source, Model.Options owner) {
    this.source = source;
    this.owner = owner;
    try {
      options = owner.begin();
    } catch (RuntimeException failure) {
      CApi.mrt_source_release(source);
      throw failure;
    }
  }

  @Override
  public void close() {
    owner.end(options);
    CApi.mrt_source_release(source);
  }
}
