package org.pytorch;

import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import mrt.Model;
import mrt.Session;
import mrt.Value;

/** Runs a module's calls: all in one session if it has state, and otherwise side by side. */
final class Sessions {
  private static volatile int threads;

  private final Model model;
  private final boolean hasState;
  private final Deque<Session> available = new ArrayDeque<>();
  private boolean isClosed;

  Sessions(Model model) {
    this.model = model;
    hasState = model.hasState();
  }

  static void setThreads(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("the number of threads must be at least 1, not " + count);
    }
    threads = Math.min(count, Runtime.getRuntime().availableProcessors());
  }

  Value call(String method, Value[] arguments) {
    Session session = take();
    try {
      return session.call(method, arguments);
    } finally {
      if (!hasState) {
        giveBack(session);
      }
    }
  }

  /** Sessions start late, since apps often set the number of threads after they have loaded. */
  private synchronized Session take() {
    if (available.isEmpty()) {
      Session session = model.newSession(threads);
      session.setKeepStrides(true);
      session.setSeed(new SecureRandom().nextLong());
      available.push(session);
    }
    return hasState ? available.peek() : available.pop();
  }

  private synchronized void giveBack(Session session) {
    if (isClosed) {
      session.close();
    } else {
      available.push(session);
    }
  }

  synchronized void close() {
    isClosed = true;
    model.close();
    while (!available.isEmpty()) {
      available.pop().close();
    }
  }
}
