package dev.turngate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Client;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The packaged jar in a process of its own. */
final class Jar implements AutoCloseable {
  private static final Pattern URL = Pattern.compile("http://127\\.0\\.0\\.1:\\d+");

  private final Process process;
  private final Path output;

  /** Arguments that start with one dash go to the JVM. */
  Jar(Path folder, String... arguments) throws IOException {
    this(folder, List.of(), arguments);
  }

  /** {@code wrapper} is a command that runs the rest of its arguments. */
  Jar(Path folder, List<String> wrapper, String... arguments) throws IOException {
    var command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Djava.io.tmpdir=" + folder);
    command.add("-XX:TieredStopAtLevel=1");
    List.of(arguments).stream().filter(each -> each.matches("-[XD].*")).forEach(command::add);
    command.addAll(List.of("-jar", Path.of("target/turngate.jar").toAbsolutePath().toString()));
    List.of(arguments).stream().filter(each -> !each.matches("-[XD].*")).forEach(command::add);
    output = Files.createTempFile(folder, "output", ".log");
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  String output() throws IOException {
    return Files.readString(output);
  }

  /** Waits until it has said where it listens. */
  Client client() throws IOException {
    Client.eventually(() -> assertThat(output()).containsPattern(URL));
    return new Client(
        URI.create(URL.matcher(output()).results().findFirst().orElseThrow().group()));
  }

  int exitCode() {
    return process.onExit().join().exitValue();
  }

  /** SIGTERM. */
  void stop() {
    process.destroy();
    exitCode();
  }

  void hangUp() throws IOException {
    new ProcessBuilder("sh", "-c", "kill -HUP " + process.pid()).start().onExit().join();
  }

  /** Runs a command to its end, and returns what it printed. */
  static String run(Path folder, int exitCode, String... arguments) throws IOException {
    try (var jar = new Jar(folder, arguments)) {
      assertThat(jar.exitCode()).as(jar.output()).isEqualTo(exitCode);
      return jar.output();
    }
  }

  /** SIGKILL. */
  void kill() {
    process.destroyForcibly();
    exitCode();
  }

  @Override
  public void close() {
    kill();
  }
}
