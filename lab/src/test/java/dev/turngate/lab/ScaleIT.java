package dev.turngate.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.load.Child;
import java.io.File;
import org.junit.jupiter.api.Test;

/** This checks only that the benchmark runs. Its figures are for docs/performance.md. */
class ScaleIT {
  @Test
  void scale_runs() throws Exception {
    String classpath = "../gateway/target/turngate.jar" + File.pathSeparator + "target/classes";
    Process lab =
        new ProcessBuilder(
                Child.java(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classpath,
                Lab.class.getName(),
                "bench-scale",
                "--percent=1")
            .redirectErrorStream(true)
            .start();
    String output = new String(lab.getInputStream().readAllBytes(), UTF_8);
    assertThat(lab.waitFor()).as(output).isZero();
    assertThat(output.lines()).hasSize(5);
  }
}
