package dev.turngate.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays the seeds, and whatever the fuzzer has ever found. */
class FuzzTest {
  static List<Path> inputs() throws IOException {
    try (var files = Files.walk(Path.of("src/test/resources/fuzz"))) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("inputs")
  void keptInput_isHandled(Path input) throws Exception {
    Class<?> target =
        Class.forName(Targets.class.getName() + "$" + input.getParent().getFileName());
    target
        .getMethod("fuzzerTestOneInput", byte[].class)
        .invoke(null, (Object) Files.readAllBytes(input));
  }
}
