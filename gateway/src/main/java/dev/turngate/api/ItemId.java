package dev.turngate.api;

import dev.turngate.http.Refusal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An item's id, which says where the item is, so that it can be a cursor.
 *
 * @param spanId its step; for a question or answer, its subagent, or 0 for the root
 * @param slot {@link #QUESTION}, {@link #ANSWER}, or its place among the items of its step
 */
record ItemId(TraceId traceId, int part, long spanId, int slot) {
  static final int QUESTION = 8;
  static final int ANSWER = 9;

  private static final Pattern FORM =
      Pattern.compile("item_(\\p{XDigit}{32})(\\p{XDigit}{16})(\\d)(\\d{0,6})");

  static ItemId parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw unknown(text);
    }
    return new ItemId(
        TraceId.of(Slice.of(HexFormat.of().parseHex(parts.group(1)))),
        Integer.parseInt("0" + parts.group(4)),
        HexFormat.fromHexDigitsToLong(parts.group(2)),
        Integer.parseInt(parts.group(3)));
  }

  static Refusal unknown(Object id) {
    return new Refusal(Refusal.Reason.MALFORMED, "after is not an item of this list: " + id);
  }

  boolean isOfStep() {
    return slot < QUESTION;
  }

  @Override
  public String toString() {
    return "item_"
        + traceId.hex()
        + SpanId.hex(spanId)
        + slot
        + (part == 0 ? "" : Integer.toString(part));
  }
}
