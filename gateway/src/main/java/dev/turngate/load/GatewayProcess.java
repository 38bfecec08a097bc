package dev.turngate.load;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A gateway from this jar, with this JVM's options: under the launcher, the launcher's. */
public final class GatewayProcess extends Child {
  static final String RECEIVERS =
      "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}, grpc: {endpoint: '127.0.0.1:0'}}}}\n";

  private static final Pattern LISTENING = Pattern.compile("Listening on (\\S+)(?: and (\\S+))?,");

  /** The settings go without {@code receivers}. */
  public GatewayProcess(Path folder, String yaml, List<String> javaOptions) throws IOException {
    this(folder, List.of(), yaml, javaOptions);
  }

  /** {@code wrapper} is a command that runs the rest of its arguments. */
  public GatewayProcess(Path folder, List<String> wrapper, String yaml, List<String> javaOptions)
      throws IOException {
    super(
        folder,
        command(
            wrapper,
            Files.writeString(folder.resolve("gateway.yaml"), RECEIVERS + yaml),
            javaOptions),
        Map.of());
  }

  private static List<String> command(List<String> wrapper, Path config, List<String> javaOptions) {
    var command = new ArrayList<>(wrapper);
    command.add(java());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    // A killed process leaves its native libraries there.
    command.add("-Djava.io.tmpdir=" + config.getParent());
    command.addAll(javaOptions);
    command.addAll(List.of("-jar", jar()));
    command.addAll(List.of("serve", "--config", config.toString()));
    return command;
  }

  /** The gateway's jar is first on the class path. */
  private static String jar() {
    return Path.of(System.getProperty("java.class.path").split(File.pathSeparator, 2)[0])
        .toAbsolutePath()
        .toString();
  }

  /** Waits until it listens. */
  public URI url() throws IOException, InterruptedException {
    return listener(1);
  }

  public URI grpc() throws IOException, InterruptedException {
    return listener(2);
  }

  private URI listener(int number) throws IOException, InterruptedException {
    return await(
        () ->
            LISTENING
                .matcher(log())
                .results()
                .findFirst()
                .map(line -> URI.create(line.group(number))));
  }

  public long metric(String series) throws IOException, InterruptedException {
    return Http.metric(url(), series);
  }

  /** Returns how many spans the store has taken, or passed over as no agent's work. */
  public long stored() throws IOException, InterruptedException {
    return metric("spans_exported_total{exporter=\"sessions\"}")
        + metric("spans_skipped_total{exporter=\"sessions\"}");
  }

  public long storeBytes() throws IOException {
    return Files.size(folder.resolve("data/sessions.db"));
  }
}
