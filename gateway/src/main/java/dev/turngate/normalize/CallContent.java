package dev.turngate.normalize;

import com.google.common.collect.Iterables;
import dev.turngate.content.Content;
import dev.turngate.dialect.Place.Slot;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.SpanView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The content of one call. It is read only when it is asked for, since most spans need no change to
 * theirs.
 */
final class CallContent {
  private final List<SpanView> spans;
  private final List<Item> logs;
  private @Nullable Content content;

  /** {@code spans} are the call's own span, and then the others that describe it. */
  CallContent(List<SpanView> spans, List<Item> logs) {
    this.spans = spans;
    this.logs = logs;
  }

  /** Returns false if reading the content would certainly find nothing in the slot. */
  boolean mayHave(Slot slot) {
    for (SpanView span : spans) {
      if (Content.mayHave(span, slot)) {
        return true;
      }
    }
    return !logs.isEmpty();
  }

  /** Whether some of the content may be in events or logs. */
  boolean hasEvents() {
    return !logs.isEmpty() || Iterables.any(spans, SpanView::hasEvents);
  }

  Content get() {
    if (content == null) {
      content = new Content();
      for (int i = 0; i < spans.size(); i++) {
        content.add(spans.get(i), i == 0 ? logs : List.of());
      }
    }
    return content;
  }
}
