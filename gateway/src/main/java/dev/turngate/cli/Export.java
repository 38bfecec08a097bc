package dev.turngate.cli;

import dev.turngate.gateway.Scratch;
import dev.turngate.http.Outbound;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description =
        "Write a session, or an agent's sessions, as one OTLP JSON document; or send that to an OTLP endpoint.")
final class Export implements Callable<Integer> {
  enum Content {
    KEEP,
    DROP
  }

  static final class Which {
    @Option(names = "--session", paramLabel = "ID", description = "One session.")
    @Nullable String session;

    @Option(names = "--agent", paramLabel = "ID", description = "Every session of this root agent.")
    String agent = "";
  }

  static final class Where {
    @Option(
        names = {"-o", "--output"},
        paramLabel = "FILE",
        description = "By default standard output.")
    @Nullable Path file;

    @Option(
        names = {"--to", "--endpoint"},
        paramLabel = "URL",
        description = "An OTLP/HTTP endpoint. It does not get --key.")
    @Nullable String endpoint;
  }

  @Mixin Remote gateway = new Remote();

  @ArgGroup(multiplicity = "1")
  Which which = new Which();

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
    var sessions = new ArrayList<String>();
    if (which.session != null) {
      sessions.add(which.session);
    } else {
      gateway.forEach(
          Remote.SESSIONS + "?agent_id=" + Outbound.escape(which.agent) + "&",
          session -> sessions.add(session.path("id").asText()));
    }
    if (sessions.isEmpty()) {
      throw new IOException("no session has the agent " + which.agent);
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
