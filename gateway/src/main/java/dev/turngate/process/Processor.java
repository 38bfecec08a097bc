package dev.turngate.process;

import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import io.opentelemetry.proto.resource.v1.Resource;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One entry under {@code processors}. Any thread may use it. */
public interface Processor {
  /** Works on the spans of one request, and may remember what they have in common. */
  interface Pass {
    /** Returns null to drop the span. */
    @Nullable Item apply(Item span);
  }

  Pass begin(String project);

  /** Edits each span's own attributes. */
  static Processor ofAttributes(List<Action> actions) {
    return project ->
        span ->
            new Item(
                span.envelope(), Action.apply(actions, span.bytes(), Span.ATTRIBUTES_FIELD_NUMBER));
  }

  /** Edits the attributes of each span's resource. */
  static Processor ofResource(List<Action> actions) {
    return project -> {
      Map<Envelope, Envelope> edited = new HashMap<>();
      return span ->
          new Item(
              edited.computeIfAbsent(
                  span.envelope(),
                  sent ->
                      sent.withResource(
                          resource ->
                              Action.apply(actions, resource, Resource.ATTRIBUTES_FIELD_NUMBER))),
              span.bytes());
    };
  }
}
