package dev.turngate.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A gateway in a process of its own, so that its CPU can be told from the load's. */
final class GatewayProcess implements AutoCloseable {
  private static final Pattern LISTENING = Pattern.compile("Listening on (\\S+),");

  private final Process process;
  private final URI url;

  GatewayProcess(Path folder, String yaml, List<String> javaOptions)
      throws IOException, InterruptedException {
    Path log = folder.resolve("gateway.log");
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(javaOptions);
    command.addAll(
        List.of(
            "-jar", Path.of(System.getProperty("java.class.path")).toAbsolutePath().toString()));
    command.addAll(List.of("serve", "--config", "gateway.yaml"));
    Files.writeString(folder.resolve("gateway.yaml"), yaml);
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    url = awaitUrl(log);
  }

  private URI awaitUrl(Path log) throws IOException, InterruptedException {
    while (process.isAlive()) {
      Matcher line = LISTENING.matcher(new String(Files.readAllBytes(log), UTF_8));
      if (line.find()) {
        return URI.create(line.group(1));
      }
      Thread.sleep(50);
    }
    throw new IOException("the gateway did not start: " + Files.readString(log));
  }

  URI url() {
    return url;
  }

  /** Of all its threads, in user and kernel mode. */
  Duration cpu() throws IOException {
    return process.info().totalCpuDuration().orElseThrow(() -> new IOException("the gateway died"));
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
