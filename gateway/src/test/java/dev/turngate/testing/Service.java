package dev.turngate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.journal.Scratch;
import dev.turngate.load.Child;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A server on loopback with a scratch folder, which can be killed and started again as it was. */
public abstract class Service implements AutoCloseable {
  final Scratch scratch = Scratch.create("turngate-service-");
  final int port = Child.freePort();
  private @Nullable Child running;

  Service() throws IOException {}

  abstract List<String> command();

  /** Throws until it is ready. */
  abstract void probe() throws Exception;

  final void setUp(List<String> command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command)
            .directory(scratch.folder().toFile())
            .redirectErrorStream(true)
            .start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(getClass().getSimpleName() + " could not be set up: " + said);
    }
  }

  public final void start() throws IOException, InterruptedException {
    running = new Child(scratch.folder(), command(), Map.of());
    running.await(
        () -> {
          probe();
          return Optional.of(true);
        });
  }

  public final void kill() {
    Optional.ofNullable(running).ifPresent(Child::kill);
    running = null;
  }

  public final Child process() {
    return Objects.requireNonNull(running);
  }

  @Override
  public final void close() {
    kill();
    scratch.close();
  }
}
