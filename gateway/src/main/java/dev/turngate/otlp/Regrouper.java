package dev.turngate.otlp;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Gathers spans into requests of a few megabytes. A resource or scope may stand after its spans in
 * a file, and those must then wait for it.
 */
final class Regrouper {
  private static final int REQUEST_BYTES = 2 << 20;
  private static final long MAX_WAITING_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private record Scope(ProtoWriter header, List<Slice> spans) {}

  private final TraceFile.Sink sink;
  private final List<Item> ready = new ArrayList<>();
  private final List<Scope> scopes = new ArrayList<>();
  private ProtoWriter resource = new ProtoWriter(0);
  private long waitingBytes;
  private long readyBytes;
  private boolean any;
  private Signal signal = Signal.TRACES;

  Regrouper(TraceFile.Sink sink) {
    this.sink = sink;
  }

  /** Says which signal the following resources belong to. Until then they hold spans. */
  void switchTo(Signal next) throws IOException, InterruptedException {
    if (next != signal) {
      finish();
      signal = next;
    }
  }

  /** Takes the fields of the current group of a resource, other than its scopes. */
  ProtoWriter resource() {
    return resource;
  }

  /** Returns the writer for the same of a scope. */
  ProtoWriter beginScope() {
    scopes.add(new Scope(new ProtoWriter(0), new ArrayList<>()));
    return scopes.get(scopes.size() - 1).header();
  }

  void add(Slice span) throws IOException, InterruptedException {
    any = true;
    Scope scope = scopes.get(scopes.size() - 1);
    scope.spans().add(span);
    waitingBytes += span.length();
    if (waitingBytes > REQUEST_BYTES
        && has(resource)
        && (has(scope.header()) || waitingBytes > MAX_WAITING_BYTES)) {
      release();
      scopes.add(scope);
    } else if (waitingBytes > MAX_WAITING_BYTES) {
      throw new MalformedException(
          "over %d MiB of spans come before their resource; give the JVM more memory"
              .formatted(MAX_WAITING_BYTES >> 20));
    }
  }

  /** Whether a header has its resource or scope, which is its first field. */
  private static boolean has(ProtoWriter header) {
    return new Fields(header.slice(), 1).has(1);
  }

  void endResource() throws IOException, InterruptedException {
    release();
    resource = new ProtoWriter(0);
  }

  private void release() throws IOException, InterruptedException {
    var shared = new Envelope.Header(resource.slice());
    for (Scope scope : scopes) {
      var envelope = new Envelope(shared, new Envelope.Header(scope.header().slice()));
      scope.spans().forEach(span -> ready.add(new Item(envelope, span)));
      scope.spans().clear();
    }
    scopes.clear();
    readyBytes += waitingBytes;
    waitingBytes = 0;
    if (readyBytes > REQUEST_BYTES / 2) {
      finish();
    }
  }

  /** Hands over what is ready, and returns whether there ever was a span. */
  boolean finish() throws IOException, InterruptedException {
    for (List<Item> run : Requests.cut(ready, REQUEST_BYTES)) {
      sink.accept(signal, ProtoCheck.accept(Requests.encode(run), signal.request()));
    }
    ready.clear();
    readyBytes = 0;
    return any;
  }
}
