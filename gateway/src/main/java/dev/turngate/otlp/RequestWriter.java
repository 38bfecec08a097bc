package dev.turngate.otlp;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Builds one export request after another, an item at a time, in memory that it uses again. */
public final class RequestWriter {
  private static final int KEPT_BYTES = 3 << 20;

  /** Groups of 16 KiB to 2 MiB then need no moving when they end. */
  static final int USUAL_GROUP_BYTES = 1 << 16;

  private ProtoWriter out;
  private @Nullable Envelope envelope;
  private long resource;
  private long scope;

  public RequestWriter() {
    this(0);
  }

  public RequestWriter(int expectedBytes) {
    out = new ProtoWriter(expectedBytes);
  }

  /** The item's bytes, then what {@code more} writes. */
  public void add(Item item, Consumer<ProtoWriter> more) {
    write(
        item.envelope(), item.bytes().length() + 128, into -> more.accept(into.raw(item.bytes())));
  }

  /** Adds the item that {@code fields} writes. */
  public void write(Envelope around, int expectedBytes, Consumer<ProtoWriter> fields) {
    enter(around);
    long begun = out.begin(Requests.ITEMS, expectedBytes);
    fields.accept(out);
    out.end(begun);
  }

  private void enter(Envelope next) {
    boolean sameResource =
        envelope != null && envelope.resource.fields.equals(next.resource.fields);
    if (envelope == null || !sameResource || !envelope.scope.fields.equals(next.scope.fields)) {
      leave(!sameResource);
      if (!sameResource) {
        resource = out.begin(Requests.RESOURCES, USUAL_GROUP_BYTES);
        out.raw(next.resource.fields);
      }
      scope = out.begin(Requests.SCOPES, USUAL_GROUP_BYTES);
      out.raw(next.scope.fields);
    }
    envelope = next;
  }

  private void leave(boolean resourceToo) {
    if (envelope != null) {
      out.end(scope);
      if (resourceToo) {
        out.end(resource);
      }
    }
  }

  public int size() {
    return out.size();
  }

  /** The returned request is valid until the next item is added. */
  public Borrowed<Slice> finish() {
    leave(true);
    envelope = null;
    Slice request = out.slice();
    out = out.size() > KEPT_BYTES ? new ProtoWriter(0) : out.clear();
    return new Borrowed<>(request);
  }
}
