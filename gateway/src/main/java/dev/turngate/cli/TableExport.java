package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.io.Closer;
import dev.turngate.api.Csv;
import dev.turngate.archive.Folder;
import dev.turngate.archive.Table;
import dev.turngate.archive.TableFiles;
import dev.turngate.content.Trees;
import dev.turngate.journal.Disk;
import dev.turngate.journal.Scratch;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Writes the stored turns that meet a filter into a folder, as the archive's tables. */
record TableExport(Remote gateway, String query) {
  private interface Sink {
    void add(Table table, JsonNode row) throws IOException;
  }

  private interface Writer {
    void writeTo(Path folder) throws IOException, InterruptedException;
  }

  void toParquet(Path folder) throws IOException, InterruptedException {
    create(
        folder,
        draft -> {
          var files = new TableFiles(new Folder(draft)::put, TableFiles.newName(Clock.systemUTC()));
          read(files::add);
          files.flush();
        });
  }

  void toCsv(Path folder) throws IOException, InterruptedException {
    create(
        folder,
        draft -> {
          try (var closer = Closer.create()) {
            Map<Table, BufferedWriter> files = new EnumMap<>(Table.class);
            for (Table table : Table.values()) {
              BufferedWriter file =
                  closer.register(Files.newBufferedWriter(draft.resolve(table.label() + ".csv")));
              file.write(Csv.heading(table.columns()));
              files.put(table, file);
            }
            read(
                (table, row) ->
                    Objects.requireNonNull(files.get(table))
                        .write(Csv.line(Lists.transform(table.columns(), row::path))));
          }
        });
  }

  /** A failure leaves no table. A folder with earlier tables would have their rows twice. */
  private static void create(Path folder, Writer writer) throws IOException, InterruptedException {
    Path target = folder.toAbsolutePath().normalize();
    for (Table table : Table.values()) {
      if (Files.exists(target.resolve(table.label()))
          || Files.exists(target.resolve(table.label() + ".csv"))) {
        throw new IOException(folder + " already has tables; give a new folder");
      }
    }
    try (var draft = new Scratch(Files.createTempDirectory(Disk.folder(target), ".export"))) {
      writer.writeTo(draft.folder());
      try (var tables = Files.newDirectoryStream(draft.folder())) {
        for (Path table : tables) {
          Files.move(table, target.resolve(table.getFileName()));
        }
      }
    }
  }

  private void read(Sink sink) throws IOException, InterruptedException {
    Multiset<Table> counts = EnumMultiset.create(Table.class);
    try (var progress = new Progress();
        InputStream in = gateway.open(gateway.request("/v1/export?" + query));
        MappingIterator<JsonNode> rows = Trees.JSON.readerFor(JsonNode.class).readValues(in)) {
      while (rows.hasNextValue()) {
        JsonNode row = rows.nextValue();
        Table table = Table.valueOf(row.path("table").asText().toUpperCase(Locale.ROOT));
        sink.add(table, row);
        counts.add(table);
        progress.show(() -> Output.plural(counts.count(Table.TURNS), "turn"));
      }
    }
    System.err.printf(
        "Exported %s, %s and %s.%n",
        Output.plural(counts.count(Table.TURNS), "turn"),
        Output.plural(counts.count(Table.STEPS), "step"),
        Output.plural(counts.count(Table.SCORES), "score"));
  }
}
