package outbox.conformance.driver;

import com.grack.nanojson.JsonObject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Turns the protocol's `append` and `finish` into one callback, on a thread that can wait. */
final class Transactions {
  private static final class Rollback extends RuntimeException {
    private static final long serialVersionUID = 1;

    Rollback() {
      super("The suite asked for a rollback.");
    }
  }

  private CompletableFuture<Boolean> commits;
  private CompletableFuture<Void> ended;

  void append(Appender appender, JsonObject params) throws Throwable {
    List<Event> events =
        params.getArray("events").stream().map(json -> Event.of((JsonObject) json)).toList();
    var appended = new CompletableFuture<Void>();
    var decision = new CompletableFuture<Boolean>();
    var end = new CompletableFuture<Void>();
    Runnable beforeCommit =
        () -> {
          appended.complete(null);
          if (!decision.join()) throw new Rollback();
        };
    Runnable transaction =
        () -> {
          try {
            appender.append(events, beforeCommit);
            end.complete(null);
          } catch (Throwable failure) {
            if (Failures.chain(failure).get(0) instanceof Rollback) end.complete(null);
            else end.completeExceptionally(failure);
          }
        };
    new Thread(transaction, "outbox-conformance-transaction").start();
    await(CompletableFuture.anyOf(appended, end));
    if (!appended.isDone()) {
      throw new IllegalStateException("append returned without calling beforeCommit.");
    }
    commits = decision;
    ended = end;
    if (!params.getString("end", "open").equals("open")) finish(params);
  }

  void finish(JsonObject params) throws Throwable {
    if (ended == null) throw new IllegalStateException("No transaction is open.");
    end(params.getString("end").equals("commit"));
  }

  /** Rolls back what is open, and then stops the appender, if there is one. */
  void stop(Appender appender) throws Throwable {
    try {
      if (ended != null) end(false);
    } finally {
      if (appender != null) appender.stop();
    }
  }

  private void end(boolean commit) throws Throwable {
    var open = ended;
    ended = null;
    commits.complete(commit);
    await(open);
  }

  private static void await(CompletableFuture<?> future) throws Throwable {
    try {
      future.get();
    } catch (ExecutionException wrapper) {
      throw wrapper.getCause();
    }
  }
}
