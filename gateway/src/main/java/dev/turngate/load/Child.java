package dev.turngate.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A server in a process of its own, which can be measured and killed. */
public class Child implements AutoCloseable {
  private static final Duration MAX_START = Duration.ofMinutes(3);
  private static final Duration MAX_STOP = Duration.ofSeconds(20);

  final Path folder;
  private final Process process;
  private final Thread hook;

  /** Starts the command in the folder, and keeps its log there. */
  public Child(Path folder, List<String> command, Map<String, String> environment)
      throws IOException {
    this.folder = folder;
    var builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    builder.environment().putAll(environment);
    process = builder.start();
    hook = new Thread(process::destroy);
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Waits until the probe, which may fail meanwhile, finds something. */
  public <T> T await(Callable<Optional<T>> probe) throws IOException, InterruptedException {
    Exception last = null;
    for (long deadline = System.nanoTime() + MAX_START.toNanos();
        System.nanoTime() < deadline;
        Thread.sleep(10)) {
      checkAlive();
      try {
        Optional<T> found = probe.call();
        if (found.isPresent()) {
          return found.get();
        }
      } catch (Exception e) {
        last = e;
      }
    }
    throw new IOException("the server did not start: " + log(), last);
  }

  String log() throws IOException {
    return new String(Files.readAllBytes(folder.resolve("log")), UTF_8);
  }

  public void checkAlive() throws IOException {
    if (!process.isAlive()) {
      throw new IOException("the server stopped by itself: " + log());
    }
  }

  /** Returns the CPU time of the process and its living children, in user and kernel mode. */
  public Duration cpu() throws IOException {
    checkAlive();
    return Stream.concat(Stream.of(process.toHandle()), process.descendants())
        .flatMap(each -> each.info().totalCpuDuration().stream())
        .reduce(Duration.ZERO, Duration::plus);
  }

  /** The most that was ever resident, or 0 on a system that does not say. */
  public long peakBytes() throws IOException {
    Path status = Path.of("/proc", Long.toString(process.pid()), "status");
    return (Files.exists(status) ? Files.readAllLines(status) : List.<String>of())
        .stream()
            .filter(line -> line.startsWith("VmHWM"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
            .sum();
  }

  /** SIGKILL, for its children too. */
  public void kill() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    close();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, MAX_STOP.toSeconds(), TimeUnit.SECONDS).join();
    process.destroyForcibly().onExit().join();
    Runtime.getRuntime().removeShutdownHook(hook);
  }

  public static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  public static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }
}
