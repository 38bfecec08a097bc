package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.settings.ConfigException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "reload", description = "Have a running gateway read its configuration again.")
final class Reload implements Callable<Integer> {
  @Mixin Remote gateway = new Remote();

  @Override
  public Integer call() throws IOException, InterruptedException {
    JsonNode reply;
    try {
      reply = gateway.call("POST", "/v1/admin/reload");
    } catch (Remote.Refused e) {
      if (e.status == 400) {
        throw new ConfigException(e.words);
      }
      throw e;
    }
    Output.line("Reloaded.");
    reply
        .path("needs_restart")
        .forEach(name -> Output.line("The change to " + name.asText() + " takes a restart."));
    return 0;
  }
}
