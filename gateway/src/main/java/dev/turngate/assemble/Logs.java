package dev.turngate.assemble;

import dev.turngate.otlp.Item;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** The log records that carry the messages of a turn's spans, by the key of each span. */
interface Logs {
  Set<Long> keys();

  List<Item> read(long key) throws IOException;
}
