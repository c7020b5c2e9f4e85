package mrt;

/** A session's state at one moment, from {@link Session#save}. Any thread may use it. */
public final class Snapshot implements AutoCloseable {
  final Handle handle;

  /** The bytes are a guess at what it alone keeps alive, once its session has moved on. */
  Snapshot(long snapshot, long bytes) {
    handle = new Handle(Resource.Type.SNAPSHOT, snapshot, bytes);
  }

  /** Frees what no session needs any more. Sessions that were restored from it stay usable. */
  @Override
  public void close() {
    handle.close();
  }
}
