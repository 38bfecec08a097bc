package dev.turngate.lab;

import dev.turngate.bench.Bench;
import dev.turngate.bench.FeatureBench;
import dev.turngate.bench.ReadBench;
import dev.turngate.bench.RoleBench;
import dev.turngate.bench.Scale;
import dev.turngate.chaos.Chaos;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The commands that measure and break a gateway. The scripts in scripts/ run them. */
@Command(
    name = "lab",
    subcommands = {
      Bench.class,
      Scale.class,
      RoleBench.class,
      ReadBench.class,
      FeatureBench.class,
      Chaos.class
    })
public final class Lab {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Lab()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }
}
