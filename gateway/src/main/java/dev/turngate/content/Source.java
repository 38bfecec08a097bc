package dev.turngate.content;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Events.Event;
import dev.turngate.dialect.Place;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Value;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One span and its logs. An attribute is decoded only when its place is asked for. */
final class Source {
  private final Attributes attributes;
  private final List<Event> events = new ArrayList<>();

  /** Content attributes that came on an event rather than on the span. */
  private final ObjectNode details = Trees.JSON.createObjectNode();

  Source(SpanView span, List<Item> logs) {
    attributes = span.attributes();
    for (var in = new ProtoReader(span.hasEvents() ? span.item().bytes() : Slice.EMPTY);
        in.next(); ) {
      if (in.field() == Span.EVENTS_FIELD_NUMBER) {
        events.add(Events.ofSpan(in.bytes()));
      }
    }
    if (!logs.isEmpty()) {
      logs.stream()
          .sorted(Comparator.comparingLong(Events::timeOf))
          .map(Events::ofLog)
          .forEach(events::add);
    }
    for (Event event : events) {
      if (event.name().equals(Events.DETAILS)) {
        event.attributes().forEachEntry(details::putIfAbsent);
      }
    }
  }

  List<Event> events() {
    return events;
  }

  /**
   * Returns the attribute at a place, or all those that are flattened below it. It is missing if
   * there is none.
   */
  JsonNode at(Place place) {
    if (!place.key().isPrefix()) {
      Value value = attributes.get(place.key());
      return value == null ? details.path(place.name()) : Trees.of(value.asSent());
    }
    if (details.isEmpty() && !attributes.hasPlace(place.key())) {
      return MissingNode.getInstance();
    }
    ObjectNode flattened = Trees.JSON.createObjectNode();
    attributes.forEachNamed(
        place.key(), (name, value) -> flattened.set(name, Trees.of(value.asSent())));
    details.forEachEntry(flattened::putIfAbsent);
    return Trees.below(flattened, place.name());
  }
}
