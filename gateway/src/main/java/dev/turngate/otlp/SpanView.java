package dev.turngate.otlp;

import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.SpanFlags;
import io.opentelemetry.proto.trace.v1.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A checked span, read where it lies. A value becomes a string only when it is asked for. */
public final class SpanView {
  static final int REMOTE_PARENT =
      SpanFlags.SPAN_FLAGS_CONTEXT_HAS_IS_REMOTE_MASK_VALUE
          | SpanFlags.SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK_VALUE;

  private static final int MAX_EVENTS = 16;

  private final Item item;
  private final Attributes attributes;
  private TraceId traceId = TraceId.INVALID;
  private long spanId;
  private long parentId;
  private long flags;
  private long startNanos;
  private long endNanos;
  private int kind;
  private int statusCode;
  private boolean hasEvents;
  private Slice name = Slice.EMPTY;
  private Slice statusMessage = Slice.EMPTY;
  private @Nullable String decodedName;
  private @Nullable List<Attributes> events;

  public SpanView(Item item) {
    this.item = item;
    attributes = new Attributes(item.bytes());
    for (var in = new ProtoReader(item.bytes()); in.next(); ) {
      switch (in.field()) {
        case Span.TRACE_ID_FIELD_NUMBER -> traceId = TraceId.of(in.bytes());
        case Span.SPAN_ID_FIELD_NUMBER -> spanId = SpanId.of(in.bytes());
        case Span.PARENT_SPAN_ID_FIELD_NUMBER -> parentId = SpanId.of(in.bytes());
        case Span.FLAGS_FIELD_NUMBER -> flags = in.number();
        case Span.KIND_FIELD_NUMBER -> kind = (int) in.number();
        case Span.NAME_FIELD_NUMBER -> name = in.bytes();
        case Span.START_TIME_UNIX_NANO_FIELD_NUMBER -> startNanos = in.number();
        case Span.END_TIME_UNIX_NANO_FIELD_NUMBER -> endNanos = in.number();
        case Span.ATTRIBUTES_FIELD_NUMBER -> attributes.add(in);
        case Span.EVENTS_FIELD_NUMBER -> hasEvents = true;
        case Span.STATUS_FIELD_NUMBER -> readStatus(in.bytes());
        default -> {}
      }
    }
  }

  /** Whether the span has no parent, or a remote one. It reads little else. */
  public static boolean isEntry(Item item) {
    long id = 0;
    long parent = 0;
    long flags = 0;
    for (var in = new ProtoReader(item.bytes()); in.next(); ) {
      if (in.field() == Span.PARENT_SPAN_ID_FIELD_NUMBER) {
        parent = SpanId.of(in.bytes());
      } else if (in.field() == Span.SPAN_ID_FIELD_NUMBER) {
        id = SpanId.of(in.bytes());
      } else if (in.field() == Span.FLAGS_FIELD_NUMBER) {
        flags = in.number();
      }
    }
    return parent == 0 || parent == id || (flags & REMOTE_PARENT) == REMOTE_PARENT;
  }

  private void readStatus(Slice status) {
    for (var in = new ProtoReader(status); in.next(); ) {
      if (in.field() == Status.CODE_FIELD_NUMBER) {
        statusCode = (int) in.number();
      } else if (in.field() == Status.MESSAGE_FIELD_NUMBER) {
        statusMessage = in.bytes();
      }
    }
  }

  public Item item() {
    return item;
  }

  public TraceId traceId() {
    return traceId;
  }

  public long spanId() {
    return spanId;
  }

  /** 0 when the span has no parent. */
  public long parentId() {
    return parentId == spanId ? 0 : parentId; // A root may name itself as its parent.
  }

  public boolean hasRemoteParent() {
    return parentId() != 0 && (flags & REMOTE_PARENT) == REMOTE_PARENT;
  }

  public String name() {
    if (decodedName == null) {
      decodedName = name.text();
    }
    return decodedName;
  }

  public String scopeName() {
    return item.envelope().scopeName();
  }

  public long startNanos() {
    return startNanos;
  }

  public long endNanos() {
    return endNanos;
  }

  public int kind() {
    return kind;
  }

  public int statusCode() {
    return statusCode;
  }

  public boolean hasErrorStatus() {
    return statusCode == Status.StatusCode.STATUS_CODE_ERROR_VALUE;
  }

  public String statusMessage() {
    return statusMessage.text();
  }

  public Attributes attributes() {
    return attributes;
  }

  public boolean hasEvents() {
    return hasEvents;
  }

  /** The attributes of its last events. */
  public List<Attributes> events() {
    if (events == null) {
      var last = new ArrayDeque<Slice>();
      for (var in = new ProtoReader(hasEvents ? item.bytes() : Slice.EMPTY); in.next(); ) {
        if (in.field() == Span.EVENTS_FIELD_NUMBER) {
          last.add(in.bytes());
        }
        if (last.size() > MAX_EVENTS) {
          last.remove();
        }
      }
      events = new ArrayList<>(last.size());
      for (Slice event : last) {
        events.add(Attributes.of(event, Span.Event.ATTRIBUTES_FIELD_NUMBER));
      }
    }
    return events;
  }
}
