package dev.turngate.cli;

import dev.turngate.access.ApiKey;
import dev.turngate.access.Grant;
import dev.turngate.access.Scope;
import dev.turngate.config.Config;
import dev.turngate.config.KeyFile;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "keygen",
    description =
        "Make a key, keep it in the data folder, and print it. From then on, every caller needs a key.")
final class Keygen implements Callable<Integer> {
  @Mixin ConfigOption option = new ConfigOption();
  @Spec @Nullable CommandSpec command;

  @Option(
      names = "--project",
      split = ",",
      paramLabel = "NAME",
      description = "Its project; default if left out. A reading key may have several.")
  List<String> projects = List.of(Grant.DEFAULT_PROJECT);

  @Option(
      names = "--scope",
      split = ",",
      required = true,
      paramLabel = "SCOPE",
      description = "Any of ${COMPLETION-CANDIDATES}.")
  Set<Scope> scopes = Set.of();

  @Override
  public Integer call() throws IOException {
    ApiKey key;
    try {
      key = ApiKey.generate(new Grant(projects, scopes));
    } catch (IllegalArgumentException e) {
      throw new CommandLine.ParameterException(
          Objects.requireNonNull(command).commandLine(), e.getMessage());
    }
    Config config = option.load();
    KeyFile file = KeyFile.in(config.dataDir());
    file.add(List.of(key));
    System.out.println(key.secret());
    System.err.println(
        "Kept in "
            + file.path()
            + (config.auth().open()
                ? ", but unused while auth.open is set."
                : ". A running gateway takes it within 2 s."));
    return 0;
  }
}
