package dev.turngate.process;

import dev.cel.common.values.NullValue;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Value;
import java.util.AbstractMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Attributes as a condition sees them. Only the ones that it asks for are decoded. */
final class AttributeMap extends AbstractMap<String, Object> {
  private final Attributes attributes;

  AttributeMap(Attributes attributes) {
    this.attributes = attributes;
  }

  @Override
  public boolean containsKey(@Nullable Object key) {
    return attributes.has(Key.of(String.valueOf(key)));
  }

  @Override
  public @Nullable Object get(@Nullable Object key) {
    Value value = attributes.get(Key.of(String.valueOf(key)));
    return value == null ? null : plain(value);
  }

  @Override
  public Set<Entry<String, Object>> entrySet() {
    Map<String, Object> all = new HashMap<>();
    attributes.forEachNamed(Key.of(""), (name, value) -> all.put(name, plain(value)));
    return all.entrySet();
  }

  private static Object plain(Value value) {
    return Objects.requireNonNullElse(value.scalar(), NullValue.NULL_VALUE);
  }
}
