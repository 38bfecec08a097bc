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
import org.jspecify.annotations.Nullable;

/** A gateway in a process of its own, which can be measured and killed. */
final class GatewayProcess implements AutoCloseable {
  private static final Pattern LISTENING = Pattern.compile("Listening on (\\S+),");

  private final Process process;
  private final Path log;
  private final Thread hook;
  private @Nullable URI url;

  /** It runs in the folder, and keeps its configuration and log there. */
  GatewayProcess(Path folder, String yaml, List<String> javaOptions) throws IOException {
    log = folder.resolve("gateway.log");
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add(
        "-Djava.io.tmpdir=" + folder); // A killed process leaves its native libraries there.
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
    hook = new Thread(process::destroy);
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Waits until it listens. */
  URI url() throws IOException, InterruptedException {
    while (url == null) {
      Matcher line = LISTENING.matcher(new String(Files.readAllBytes(log), UTF_8));
      if (line.find()) {
        url = URI.create(line.group(1));
      } else {
        checkAlive();
        Thread.sleep(10);
      }
    }
    return url;
  }

  void checkAlive() throws IOException {
    if (!process.isAlive()) {
      throw new IOException("the gateway stopped by itself: " + Files.readString(log));
    }
  }

  /** Of all its threads, in user and kernel mode. */
  Duration cpu() throws IOException {
    return process.info().totalCpuDuration().orElseThrow(() -> new IOException("the gateway died"));
  }

  /** SIGKILL. */
  void kill() {
    process.destroyForcibly();
    close();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
    Runtime.getRuntime().removeShutdownHook(hook);
  }
}
