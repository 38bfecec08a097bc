package dev.turngate.cli;

import dev.turngate.gateway.Gateway;
import dev.turngate.http.Outbound;
import dev.turngate.load.LoadTest;
import dev.turngate.otlp.Text;
import dev.turngate.settings.ConfigException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code turngate} command. */
@Command(
    name = "turngate",
    description = "A gateway for AI-agent traces. With no command, it serves on the defaults.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:Success", "1:A failure", "2:A mistake in the arguments or configuration"})
public final class Turngate {
  private static final List<Class<?>> COMMANDS =
      List.of(
          Serve.class,
          Validate.class,
          Keygen.class,
          SessionsCommand.class,
          Show.class,
          Tail.class,
          UsageCommand.class,
          Erase.class,
          Import.class,
          Export.class,
          Status.class,
          Reload.class,
          ParkedCommand.class,
          DropBacklog.class,
          BackupCommand.class,
          Restore.class,
          StoreCommand.class,
          Demo.class,
          LoadTest.class);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  public static void main(String[] args) {
    // A gateway that lacks a thread would acknowledge what it never delivers. A restart loses
    // nothing.
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, fault) -> {
          try {
            System.err.println("turngate: stopping after a fault in thread " + thread.getName());
            fault.printStackTrace(System.err);
          } finally {
            Runtime.getRuntime().halt(1);
          }
        });
    String[] arguments = args.length == 0 ? new String[] {"serve"} : args;
    if (arguments[0].equals("serve")) {
      new Thread(() -> Gateway.loadLibraries()).start();
    }
    var commands = new CommandLine(new Turngate());
    // Reading every command's options would take a fifth of a start.
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(each -> each.getAnnotation(Command.class).name().equals(arguments[0]))
            .toList();
    for (Class<?> command : named.isEmpty() ? COMMANDS : named) {
      commands.addSubcommand(command.getAnnotation(Command.class).name(), command);
    }
    commands.getCommandSpec().version("Turngate " + Gateway.VERSION);
    int status =
        commands
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler((fault, command, parsed) -> report(fault))
            .execute(arguments);
    Outbound.stopClients();
    System.exit(status);
  }

  private static int report(Exception fault) throws Exception {
    if (!(fault instanceof ConfigException || fault instanceof IOException)) {
      throw fault;
    }
    // The message of such an exception is often only the path; its class says what went wrong.
    String kind =
        fault instanceof FileSystemException ? fault.getClass().getSimpleName() + ": " : "";
    System.err.println(Text.printable("turngate: " + kind + fault.getMessage()));
    return fault instanceof ConfigException ? 2 : 1;
  }
}
