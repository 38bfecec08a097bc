package dev.turngate.gateway;

import dev.turngate.assemble.Assembler;
import dev.turngate.assemble.AssemblyMeters;
import dev.turngate.assemble.Callers;
import dev.turngate.assemble.SeenResponses;
import dev.turngate.config.Config;
import dev.turngate.dialect.Dialects;
import dev.turngate.journal.Journal;
import dev.turngate.journal.Journals;
import dev.turngate.journal.SetAside;
import dev.turngate.receive.Arrivals;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;

/** An assembler and its thread for each partition of the intake that this node has. */
final class Assemblers implements Journals.Owner {
  /** How late a deadline may be noticed. */
  private static final Duration TICK = Duration.ofMillis(50);

  /** Small requests gather for this long, since a step for each would cost more than its span. */
  private static final Duration LINGER = Duration.ofMillis(20);

  private final List<Assembler> running = new CopyOnWriteArrayList<>();
  private final Supplier<Assembler.Context> context;

  Assemblers(
      Config config,
      Dialects dialects,
      Journals journals,
      Arrivals arrivals,
      SetAside setAside,
      Exporters exporters,
      DiskMonitor diskMonitor,
      Clock clock,
      MeterRegistry meters) {
    var counts = new AssemblyMeters(meters);
    var callers = new Callers();
    var responses = new SeenResponses();
    context =
        () ->
            new Assembler.Context(
                dialects,
                config.turns().share(journals.partitions()),
                arrivals,
                exporters::routes,
                () -> diskMonitor.lateBytes() / journals.partitions(),
                () -> diskMonitor.stalledBytes() / journals.partitions(),
                running::size,
                () -> journals.trouble() != null,
                diskMonitor::savesRoom,
                clock,
                callers,
                responses,
                setAside,
                counts);
    Gauge.builder("turngate.intake.lag", this::lagBytes)
        .description("Bytes acknowledged since the start and not yet read")
        .baseUnit("bytes")
        .register(meters);
    Gauge.builder("turngate.intake.partitions", running::size)
        .description("Partitions that this node assembles")
        .register(meters);
  }

  @Override
  public Closeable take(Function<Journals.Stage, Journal> partition) throws IOException {
    var assembler =
        new Assembler(
            partition.apply(Journals.Stage.INTAKE),
            partition.apply(Journals.Stage.TURNS),
            context.get());
    running.add(assembler);
    var loop =
        new Loop(
            "assemble",
            Duration.ZERO,
            () -> {
              if (!assembler.step()) {
                assembler.await(TICK);
                Thread.sleep(LINGER.toMillis());
              }
            });
    return () -> {
      loop.close();
      assembler.close();
      running.remove(assembler);
    };
  }

  long lagBytes() {
    long bytes = 0;
    for (Assembler assembler : running) {
      bytes += assembler.lagBytes();
    }
    return bytes;
  }
}
