package dev.turngate.process;

import dev.turngate.otlp.Slice;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.function.Consumer;

/**
 * All that is kept of a span that a filter dropped: where its children belong. journal.proto
 * describes the stored form.
 *
 * @param parentId 0 for none
 */
public record Dropped(long spanId, long parentId, boolean hasRemoteParent) {
  public static final int BYTES = 2 * Long.BYTES + 1;

  public static Slice encode(Collection<Dropped> spans) {
    var out = ByteBuffer.allocate(spans.size() * BYTES);
    spans.forEach(
        span ->
            out.putLong(span.spanId)
                .putLong(span.parentId)
                .put((byte) (span.hasRemoteParent ? 1 : 0)));
    return Slice.of(out.array());
  }

  public static void forEach(Slice encoded, Consumer<Dropped> action) {
    for (ByteBuffer in = encoded.buffer(); in.hasRemaining(); ) {
      action.accept(new Dropped(in.getLong(), in.getLong(), in.get() != 0));
    }
  }
}
