package dev.turngate.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.load.Child;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** This checks only that the benchmarks run. Their figures are for docs/performance.md. */
@Execution(ExecutionMode.CONCURRENT)
class LabIT {
  private static String run(String... arguments) throws IOException, InterruptedException {
    String classpath =
        String.join(
            File.pathSeparator,
            "../gateway/target/turngate.jar",
            "../gateway/target/test-classes",
            "target/classes");
    var command =
        new ArrayList<>(
            List.of(
                Child.java(), "-XX:TieredStopAtLevel=1", "-cp", classpath, Lab.class.getName()));
    command.addAll(List.of(arguments));
    Process lab = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(lab.getInputStream().readAllBytes(), UTF_8);
    assertThat(lab.waitFor()).as(output).isZero();
    return output;
  }

  @Test
  void scale_runs() throws Exception {
    assertThat(run("bench-scale", "--percent=1").lines()).hasSize(5);
  }

  @Test
  void benchReads_runs() throws Exception {
    assertThat(run("bench-reads", "--turns", "600", "--tries", "2", "--rate", "2000"))
        .contains("600 turns", "during ingest");
  }
}
