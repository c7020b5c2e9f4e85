package mrt;

import java.util.Locale;

/**
 * Guards a C handle: between {@link #acquire} and {@link #release}, neither a close nor the garbage
 * collector can free it. The lock that the latter takes keeps this object reachable until then.
 */
final class Handle {
  private final Resource resource;
  private Handle loan; // What the C handle borrows.
  private int users;
  private boolean isClosed;

  Handle(Resource.Type type, long pointer, long bytes) {
    resource = Resource.track(this, type, pointer, bytes);
  }

  synchronized long acquire() {
    if (isClosed) {
      String name = resource.type.name().toLowerCase(Locale.ROOT);
      throw new IllegalStateException("the " + name + " is closed");
    }
    ++users;
    return resource.pointer;
  }

  synchronized void release() {
    if (--users == 0 && isClosed) {
      free();
    }
  }

  synchronized void replaceLoan(Handle next) {
    if (loan != null) {
      loan.close();
    }
    loan = next;
  }

  private void free() {
    resource.release();
    replaceLoan(null);
  }

  synchronized void close() {
    isClosed = true;
    if (users == 0) {
      free();
    }
  }
}
