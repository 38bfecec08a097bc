package dev.turngate.content;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Finds where the messages and instructions lie in a request that is JSON text, without decoding
 * them.
 */
final class JsonMessages {
  /** The members under which a request has its messages, or further members that do. */
  private static final Set<String> HOLDERS =
      Set.of("messages", "contents", "input", "prompt", "config");

  private static final Set<String> INSTRUCTIONS =
      Set.of("system", "instructions", "systemInstruction", "system_instruction");

  /** The bytes of an element or a member, without the commas around it. */
  record Piece(int from, int to, boolean isInstructions) {}

  private final JsonParser in;
  private final List<Piece> pieces = new ArrayList<>();

  private JsonMessages(JsonParser in) {
    this.in = in;
  }

  /** Returns none if the text is no JSON, or is cut short. */
  static List<Piece> in(Slice json) {
    try (JsonParser in =
        JsonToProto.JSON.createParser(json.array(), json.offset(), json.length())) {
      var reader = new JsonMessages(in);
      in.nextToken();
      reader.readHolder();
      return reader.pieces;
    } catch (IOException e) {
      return List.of();
    }
  }

  private void readHolder() throws IOException {
    if (in.isExpectedStartArrayToken()) {
      while (in.nextToken() != JsonToken.END_ARRAY) {
        readElement();
      }
    } else if (in.isExpectedStartObjectToken()) {
      while (in.nextToken() == JsonToken.FIELD_NAME) {
        readMember();
      }
    }
  }

  /** A list in a list is a message if it starts with a role, and otherwise a list of messages. */
  private void readElement() throws IOException {
    int from = tokenStart();
    if (in.isExpectedStartObjectToken()) {
      add(from, false);
    } else if (in.isExpectedStartArrayToken()) {
      boolean isMessage = in.nextToken() == JsonToken.VALUE_STRING;
      for (; in.currentToken() != JsonToken.END_ARRAY; in.nextToken()) {
        if (isMessage) {
          in.skipChildren();
        } else {
          readElement();
        }
      }
      if (isMessage) {
        add(from, false);
      }
    }
  }

  private void readMember() throws IOException {
    int from = tokenStart();
    String name = in.currentName();
    JsonToken value = in.nextToken();
    if (INSTRUCTIONS.contains(name) && (value.isStructStart() || value == JsonToken.VALUE_STRING)) {
      add(from, true);
    } else if (HOLDERS.contains(name)) {
      readHolder();
    } else {
      in.skipChildren();
    }
  }

  private int tokenStart() {
    return (int) in.currentTokenLocation().getByteOffset();
  }

  private void add(int from, boolean isInstructions) throws IOException {
    in.skipChildren().finishToken();
    pieces.add(new Piece(from, (int) in.currentLocation().getByteOffset(), isInstructions));
  }

  /** Returns the text without the pieces, each of which takes one comma with it. */
  static Slice without(Slice json, List<Piece> pieces) {
    byte[] out = new byte[json.length()];
    int size = 0;
    int done = 0;
    for (Piece piece : pieces) {
      int gap = Math.max(0, piece.from() - done);
      System.arraycopy(json.array(), json.offset() + done, out, size, gap);
      size += gap;
      done = piece.to();
      while (Character.isWhitespace(json.array()[json.offset() + done])) {
        done++;
      }
      while (size > 0 && Character.isWhitespace(out[size - 1])) {
        size--;
      }
      if (json.array()[json.offset() + done] == ',') {
        done++;
      } else if (out[size - 1] == ',') {
        size--;
      }
    }
    System.arraycopy(json.array(), json.offset() + done, out, size, json.length() - done);
    return new Slice(out, 0, size + json.length() - done);
  }
}
