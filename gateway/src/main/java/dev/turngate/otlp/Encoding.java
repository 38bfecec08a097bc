package dev.turngate.otlp;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The two forms of an OTLP/HTTP body. */
public enum Encoding {
  PROTO("application/x-protobuf"),
  JSON("application/json");

  private final String contentType;

  Encoding(String contentType) {
    this.contentType = contentType;
  }

  public String contentType() {
    return contentType;
  }

  /** Ignores case and parameters such as {@code charset}. */
  public static @Nullable Encoding ofContentType(String header) {
    return switch (header.split(";", 2)[0].strip().toLowerCase(Locale.ROOT)) {
      case "application/x-protobuf", "application/protobuf" -> PROTO;
      case "application/json" -> JSON;
      default -> null;
    };
  }

  /** Converts a body in this encoding to checked protobuf. */
  public Slice decode(Slice body, MessageType type) {
    return this == PROTO ? ProtoCheck.accept(body, type) : JsonToProto.convert(body, type);
  }

  /** Converts checked protobuf to this encoding. */
  public Slice encode(Slice message, MessageType type) {
    return this == PROTO ? message : ProtoToJson.convert(message, type);
  }
}
