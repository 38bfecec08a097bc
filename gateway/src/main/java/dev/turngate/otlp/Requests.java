package dev.turngate.otlp;

import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Takes an encoded export request apart into its items, and puts items together into one. */
public final class Requests {
  static final int RESOURCES = ExportTraceServiceRequest.RESOURCE_SPANS_FIELD_NUMBER;
  static final int SCOPES = ResourceSpans.SCOPE_SPANS_FIELD_NUMBER;
  static final int ITEMS = ScopeSpans.SPANS_FIELD_NUMBER;

  /** A tag and a length. */
  private static final int FRAMING_BYTES = 6;

  private static final int USUAL_HEADER_BYTES = 32;

  private Requests() {}

  public static List<Item> items(Slice request) {
    var items = new ArrayList<Item>();
    forEach(request, items::add);
    return items;
  }

  /** This does the same, with the envelopes that are known in the place of their equals. */
  public static List<Item> items(Slice request, Envelopes envelopes) {
    var items = new ArrayList<Item>();
    forEach(request, envelopes::known, items::add);
    return items;
  }

  public static void forEach(Slice request, Consumer<Item> action) {
    forEach(request, UnaryOperator.identity(), action);
  }

  private static void forEach(
      Slice request, UnaryOperator<Envelope> choose, Consumer<Item> action) {
    for (var resources = new ProtoReader(request); resources.next(); ) {
      if (resources.field() != RESOURCES) {
        continue;
      }
      var resource = header(resources.bytes(), SCOPES);
      for (var scopes = new ProtoReader(resources.bytes()); scopes.next(); ) {
        if (scopes.field() != SCOPES) {
          continue;
        }
        var envelope = choose.apply(new Envelope(resource, header(scopes.bytes(), ITEMS)));
        for (var items = new ProtoReader(scopes.bytes()); items.next(); ) {
          if (items.field() == ITEMS) {
            action.accept(new Item(envelope, items.bytes()));
          }
        }
      }
    }
  }

  private static Envelope.Header header(Slice group, int members) {
    var fields = new ProtoWriter(USUAL_HEADER_BYTES);
    for (var in = new ProtoReader(group); in.next(); ) {
      if (in.field() != members) {
        fields.raw(in.encoded());
      }
    }
    return new Envelope.Header(fields.slice());
  }

  /** Keeps count of how large a request of some items would be, erring on the large side. */
  public static final class Size {
    private Slice resource = Slice.EMPTY;
    private Slice scope = Slice.EMPTY;
    private long bytes = 2 * FRAMING_BYTES;

    /** Returns the size with this item. */
    public long add(Item item) {
      Envelope envelope = item.envelope();
      boolean sameResource = envelope.resource.fields.equals(resource);
      boolean sameScope = sameResource && envelope.scope.fields.equals(scope);
      // Kept even when equal, so that the next item's are the same objects and compare at once.
      resource = envelope.resource.fields;
      scope = envelope.scope.fields;
      bytes += sameResource ? 0 : resource.length() + FRAMING_BYTES;
      bytes += sameScope ? 0 : scope.length() + FRAMING_BYTES;
      bytes += item.bytes().length() + FRAMING_BYTES;
      return bytes;
    }
  }

  /** Returns an upper bound on the size of {@link #encode}'s result. */
  public static long maxBytes(List<Item> items) {
    var size = new Size();
    for (Item item : items) {
      size.add(item);
    }
    return size.bytes;
  }

  /** Cuts items into runs that each encode to at most {@code maxBytes}, or hold a single item. */
  public static List<List<Item>> cut(List<Item> items, int maxBytes) {
    var runs = new ArrayList<List<Item>>();
    var size = new Size();
    int from = 0;
    for (int i = 0; i < items.size(); i++) {
      if (size.add(items.get(i)) > maxBytes && i > from) {
        runs.add(items.subList(from, i));
        from = i;
        size = new Size();
        size.add(items.get(i));
      }
    }
    if (from < items.size()) {
      runs.add(items.subList(from, items.size()));
    }
    return runs;
  }

  public static Slice encode(List<Item> items) {
    var out = new ProtoWriter(Math.toIntExact(maxBytes(items)));
    write(items, out);
    return out.slice();
  }

  /** Writes a request that names each resource and scope once. */
  public static void write(List<Item> items, ProtoWriter out) {
    Map<Slice, Map<Slice, List<Item>>> groups = new LinkedHashMap<>();
    Envelope last = null;
    List<Item> run = List.of();
    for (Item item : items) {
      if (item.envelope() != last) {
        last = item.envelope();
        run =
            groups
                .computeIfAbsent(last.resource.fields, key -> new LinkedHashMap<>())
                .computeIfAbsent(last.scope.fields, key -> new ArrayList<>());
      }
      run.add(item);
    }
    groups.forEach(
        (resource, scopes) -> {
          long expected = 0;
          for (List<Item> members : scopes.values()) {
            expected += maxBytes(members);
          }
          long begun = out.begin(RESOURCES, (int) Math.min(expected, Integer.MAX_VALUE));
          out.raw(resource);
          scopes.forEach((scope, members) -> writeScope(scope, members, out));
          out.end(begun);
        });
  }

  private static void writeScope(Slice scope, List<Item> members, ProtoWriter out) {
    long begun = out.begin(SCOPES, (int) maxBytes(members));
    out.raw(scope);
    for (Item item : members) {
      out.bytes(ITEMS, item.bytes());
    }
    out.end(begun);
  }
}
