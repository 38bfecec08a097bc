package dev.turngate.cli;

import com.google.common.collect.Lists;
import dev.turngate.journal.Scratch;
import dev.turngate.otlp.JsonRequest;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Text;
import dev.turngate.otlp.TraceFile;
import dev.turngate.privacy.Privacy;
import dev.turngate.privacy.Scrubber;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "export",
    description =
        "Write the turns that meet every filter as tables, or their whole sessions as OTLP to a file or an endpoint.")
final class Export implements Callable<Integer> {
  enum Content {
    KEEP,
    DROP
  }

  enum Format {
    OTLP,
    PARQUET,
    CSV
  }

  static final class Where {
    @Option(
        names = {"-o", "--output"},
        paramLabel = "PATH",
        description = "A file for OTLP, by default standard output; a folder for tables.")
    @Nullable Path file;

    @Option(
        names = "--endpoint",
        paramLabel = "URL",
        description =
            "An OTLP/HTTP endpoint, which may be given as --to too. It does not get --key.")
    @Nullable String endpoint;
  }

  @Mixin Remote gateway = new Remote();

  @Mixin FilterOptions filters = new FilterOptions();

  @SuppressWarnings("NullAway.Init")
  @Spec
  CommandSpec command;

  @Option(
      names = "--session",
      paramLabel = "ID",
      description = "One session as OTLP, in the place of filters.")
  @Nullable String session;

  @Option(names = "--format", description = "otlp, parquet or csv.")
  Format format = Format.OTLP;

  @ArgGroup Where where = new Where();

  @Option(names = "--header", paramLabel = "NAME=VALUE", description = "For the endpoint.")
  Map<String, String> headers = new HashMap<>();

  @Option(names = "--content", description = "keep, or drop as a route does.")
  Content content = Content.KEEP;

  private long spans;
  private long rejected;
  private boolean endpointTakesLogs = true;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!filters.to.isEmpty() && !filters.to.matches("[\\d-]+")) {
      where.endpoint = filters.to;
      filters.to = "";
    }
    String filter = filters.query();
    boolean isFiltered = !filter.equals(filters.none());
    if (format == Format.OTLP) {
      require(
          isFiltered == (session == null),
          "Give either --session or filters, such as --agent or --from");
      require(where.file == null || where.endpoint == null, "Give either --output or an endpoint");
      return exportSpans();
    }
    require(
        where.file != null && session == null,
        "Tables need --output FOLDER, and take filters rather than --session");
    var tables =
        new TableExport(gateway, "content=" + content.name().toLowerCase(Locale.ROOT) + filter);
    if (format == Format.CSV) {
      tables.toCsv(Objects.requireNonNull(where.file));
    } else {
      tables.toParquet(Objects.requireNonNull(where.file));
    }
    return 0;
  }

  private void require(boolean condition, String mistake) {
    if (!condition) {
      throw new ParameterException(command.commandLine(), mistake);
    }
  }

  private int exportSpans() throws IOException, InterruptedException {
    List<String> sessions = session != null ? List.of(session) : matchingSessions();
    if (sessions.isEmpty()) {
      throw new IOException("no session matches");
    }
    if (where.endpoint != null) {
      var endpoint = new Remote();
      endpoint.url = where.endpoint;
      endpoint.headers = headers;
      read(sessions, (signal, request) -> send(endpoint, signal, request));
    } else if (where.file != null) {
      save(sessions, where.file);
    } else {
      write(sessions, new FileOutputStream(FileDescriptor.out));
    }
    System.err.println(
        "Exported "
            + Output.plural(spans, "span")
            + " of "
            + Output.plural(sessions.size(), "session")
            + (rejected == 0 ? "." : "; the endpoint dropped " + rejected + "."));
    return rejected == 0 ? 0 : 1;
  }

  /**
   * Returns their ids, the earliest first. A whole session leaves, so an agent must be its root
   * agent.
   */
  private List<String> matchingSessions() throws IOException, InterruptedException {
    return Lists.reverse(
        filters.sessions(gateway, Integer.MAX_VALUE).values().stream()
            .filter(
                found ->
                    filters.agent.isEmpty() || filters.agent.equals(found.at("/agent/id").asText()))
            .map(found -> found.path("id").asText())
            .toList());
  }

  /** Many providers take spans alone. */
  private void send(Remote endpoint, Signal signal, Slice request)
      throws IOException, InterruptedException {
    try {
      rejected +=
          signal == Signal.TRACES || endpointTakesLogs ? endpoint.export(signal, request) : 0;
    } catch (IOException e) {
      if (signal == Signal.TRACES || !(e.getCause() instanceof Remote.Refused)) {
        throw e;
      }
      endpointTakesLogs = false;
      System.err.println(
          Text.printable("Messages that came as logs are left out, since " + e.getMessage()));
    }
  }

  /** A failure leaves the file as it was. */
  private void save(List<String> sessions, Path file) throws IOException, InterruptedException {
    boolean special = Files.exists(file) && !Files.isRegularFile(file);
    Path draft =
        special ? file : Files.createTempFile(file.toAbsolutePath().getParent(), "export", ".tmp");
    try {
      try (OutputStream out = Files.newOutputStream(draft)) {
        write(sessions, out);
      }
      Files.move(draft, file, StandardCopyOption.REPLACE_EXISTING);
    } finally {
      if (!special) {
        Files.deleteIfExists(draft);
      }
    }
  }

  private void write(List<String> sessions, OutputStream stream)
      throws IOException, InterruptedException {
    var out = new JsonRequest(stream, Signal.TRACES);
    // The document has one list of logs after all spans, so the logs wait in a file.
    try (var scratch = Scratch.create("turngate-export-")) {
      Path logs = scratch.folder().resolve("logs.json");
      try (OutputStream waiting = Files.newOutputStream(logs)) {
        read(
            sessions,
            (signal, request) -> {
              if (signal == Signal.TRACES) {
                out.add(signal, request);
              } else {
                ProtoToJson.write(request, signal.request(), waiting);
              }
            });
      }
      try (InputStream waiting = Files.newInputStream(logs)) {
        TraceFile.readAny(waiting, out::add);
      }
    }
    out.finish();
    stream.write('\n');
  }

  private void read(List<String> sessions, TraceFile.Sink sink)
      throws IOException, InterruptedException {
    var dropper = new Scrubber(Privacy.DROP);
    try (var progress = new Progress()) {
      for (int i = 0; i < sessions.size(); i++) {
        String which = "Session " + (i + 1) + " of " + sessions.size();
        try (InputStream download =
            gateway.open(gateway.request(Remote.session(sessions.get(i)) + "/otlp"))) {
          TraceFile.readAny(
              download,
              (signal, request) -> {
                sink.accept(
                    signal, content == Content.DROP ? dropper.scrub(signal, request) : request);
                spans += signal == Signal.TRACES ? Requests.items(request).size() : 0;
                progress.show(() -> which + ", " + Output.plural(spans, "span"));
              });
        }
      }
    } catch (MalformedException e) {
      throw new IOException("the server's answer: " + e.getMessage(), e);
    }
  }
}
