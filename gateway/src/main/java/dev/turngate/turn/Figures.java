package dev.turngate.turn;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;

/** A value for every {@link Figure}. */
public record Figures(Map<Figure, Long> values) {
  public static Figures of(ToLongFunction<Figure> value) {
    Map<Figure, Long> values = new EnumMap<>(Figure.class);
    Figure.ALL.forEach(figure -> values.put(figure, value.applyAsLong(figure)));
    return new Figures(values);
  }

  public long get(Figure figure) {
    return Objects.requireNonNull(values.get(figure));
  }
}
