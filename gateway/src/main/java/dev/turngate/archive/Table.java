package dev.turngate.archive;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Locale;

/**
 * The tables, and their columns in order. docs/archive.md describes them. A row is a JSON object.
 */
public enum Table {
  TURNS(
      """
      project session_id turn_id trace_id agent model outcome error start_time:time end_time:time duration_ms:real
      input_tokens:int output_tokens:int total_tokens:int cached_tokens:int cache_write_tokens:int reasoning_tokens:int
      cost:real cost_partial:flag spans:int agents:int generations:int tools:int errors:int loops:int
      user_id metadata:pairs sign:int written_time:time
      """),
  STEPS(
      """
      project session_id turn_id trace_id span_id parent_span_id type name service root_agent agent model provider tool
      mcp_server outcome error start_time:time end_time:time duration_ms:real
      input_tokens:int output_tokens:int total_tokens:int cached_tokens:int cache_write_tokens:int reasoning_tokens:int
      cost:real user_id metadata:pairs instructions input output sign:int written_time:time
      """),
  SCORES(
      "project id name value:real label comment annotator session_id trace_id span_id time:time written_time:time");

  /** In a row, a time is text in ISO 8601, and pairs are an object. */
  enum Type {
    TEXT,
    INT,
    REAL,
    FLAG,
    TIME,
    PAIRS
  }

  final ImmutableMap<String, Type> types;

  /** A column without a type is text. */
  Table(String columns) {
    types =
        Splitter.onPattern("\\s+")
            .omitEmptyStrings()
            .splitToStream(columns)
            .map(column -> (column + ":text").split(":", -1))
            .collect(
                ImmutableMap.toImmutableMap(
                    parts -> parts[0], parts -> Type.valueOf(parts[1].toUpperCase(Locale.ROOT))));
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public List<String> columns() {
    return types.keySet().asList();
  }

  /** Returns the row's day in UTC. */
  String date(JsonNode row) {
    String time = row.path(this == SCORES ? "time" : "start_time").asText();
    return time.substring(0, time.indexOf('T'));
  }
}
