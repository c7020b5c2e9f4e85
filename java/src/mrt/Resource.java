package mrt;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;

/**
 * A C handle, which is released once: on request, or else after its owner has become garbage.
 *
 * <p>The collector sees a small object where there may be megabytes, and so has no reason to run.
 * This class counts those bytes, and asks for a collection when they have doubled.
 */
final class Resource extends PhantomReference<Object> {
  enum Type {
    TENSOR,
    MODEL,
    SESSION,
    SNAPSHOT,
    PIN;

    // Each type has its own count, or a large model would have the next tensor force a collection.
    private long liveBytes;
    private long fewestBytesSinceCollection;
  }

  private static final long BYTES_OF_A_HANDLE = 512;
  private static final long SLACK_BYTES = 64 << 20;
  private static final ReferenceQueue<Object> GARBAGE = new ReferenceQueue<>();

  /** Heads the ring that keeps live resources reachable. Its lock guards ring and counts. */
  private static final Resource LIVE = new Resource(null, null, 0, 0);

  static {
    Thread reaper =
        new Thread("mrt-reaper") {
          @Override
          public void run() {
            while (true) {
              try {
                ((Resource) GARBAGE.remove()).release();
              } catch (InterruptedException ignored) {
                // Garbage keeps coming for as long as the process lives.
              }
            }
          }
        };
    reaper.setDaemon(true);
    reaper.start();
  }

  final Type type;
  final long pointer;
  private final long bytes;
  private Resource previous = this;
  private Resource next = this;

  private Resource(Object owner, Type type, long pointer, long bytes) {
    super(owner, GARBAGE);
    this.type = type;
    this.pointer = pointer;
    this.bytes = bytes + BYTES_OF_A_HANDLE;
  }

  static Resource track(Object owner, Type type, long pointer, long bytes) {
    Resource resource = new Resource(owner, type, pointer, bytes);
    // Whoever makes garbage helps to free it, so that the reaper cannot fall behind.
    for (Object garbage; (garbage = GARBAGE.poll()) != null; ) {
      ((Resource) garbage).release();
    }
    boolean isCrowded;
    synchronized (LIVE) {
      // The newcomer is not garbage, so however large it is, it is no reason to collect.
      isCrowded = type.liveBytes > 2 * type.fewestBytesSinceCollection + SLACK_BYTES;
      resource.previous = LIVE;
      resource.next = LIVE.next;
      LIVE.next.previous = resource;
      LIVE.next = resource;
      type.liveBytes += resource.bytes;
      if (isCrowded) {
        type.fewestBytesSinceCollection = type.liveBytes;
      }
    }
    if (isCrowded) {
      Runtime.getRuntime().gc(); // Android may put off System.gc().
    }
    return resource;
  }

  void release() {
    synchronized (LIVE) {
      if (next == null) {
        return;
      }
      previous.next = next;
      next.previous = previous;
      previous = null;
      next = null;
      type.liveBytes -= bytes;
      type.fewestBytesSinceCollection = Math.min(type.fewestBytesSinceCollection, type.liveBytes);
    }
    if (type == Type.TENSOR) {
      CApi.mrt_value_release(pointer);
    } else if (type == Type.MODEL) {
      CApi.mrt_model_release(pointer);
    } else if (type == Type.SESSION) {
      CApi.mrt_session_release(pointer);
    } else if (type == Type.SNAPSHOT) {
      CApi.mrt_snapshot_release(pointer);
    } else {
      CApi.Unpin(pointer);
    }
  }
}
