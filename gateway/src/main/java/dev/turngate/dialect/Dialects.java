package dev.turngate.dialect;

import com.google.common.base.Throwables;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Value;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads spans with every dialect, and with the user's own conventions around them. */
public final class Dialects {
  private static final Logger log = LoggerFactory.getLogger(Dialects.class);

  /** Frameworks' own marks, then instrumentations that wrap any framework, then the standards. */
  private static final List<Dialect> IN_ORDER =
      List.of(
          new Enriched(),
          new Logfire(),
          new HostedAgents(),
          new OpenAiAgents(),
          new VercelAi(),
          new Strands(),
          new GoogleAdk(),
          new PydanticAi(),
          new Mastra(),
          new SpringAi(),
          new ClaudeCode(),
          new Codex(),
          new GeminiCli(),
          new MadeFromLogs(),
          new LiveKit(),
          new CrewAi(),
          new Smolagents(),
          new LlamaIndex(),
          new Dspy(),
          new Genkit(),
          new Haystack(),
          new Koog(),
          new LangChain4j(),
          new OpenLit(),
          new Laminar(),
          new LangWatch(),
          new OpenInference(),
          new OpenLlmetry(),
          new LangSmith(),
          new Langfuse(),
          new Mlflow(),
          new LiteLlm(),
          new Mcp(),
          new GenAi(),
          new OpenTelemetry(),
          new LangChain(),
          new Activities(),
          new ReportedCost(),
          new Interruptions());

  /**
   * Every place where a known dialect puts content: what to show, and what to hide. The standard
   * ones come first, since they need the least guessing.
   */
  public static final List<Place> CONTENT =
      Stream.concat(Stream.of(new GenAi()), IN_ORDER.stream())
          .flatMap(dialect -> dialect.content().stream())
          .distinct()
          .toList();

  private static final List<Key> INPUTS =
      CONTENT.stream()
          .filter(place -> place.slot() == Place.Slot.INPUT && !place.isEvent())
          .map(Place::key)
          .toList();

  /**
   * A loop over so many classes costs more than their checks do. The compiler can inline a chain.
   */
  private static final MethodHandle ALL =
      IN_ORDER.stream()
          .map(Dialects::reader)
          .reduce((first, next) -> MethodHandles.foldArguments(next, first))
          .orElseThrow();

  private static final Set<Dialect> FAULTY = ConcurrentHashMap.newKeySet();

  private final UserRules rules;
  private volatile Pricing pricing = new Pricing(PriceSettings.DEFAULTS);

  public Dialects(Conventions conventions) {
    rules = new UserRules(conventions);
  }

  /** The spans that are read from now on get these prices. */
  public void setPrices(PriceSettings prices) {
    pricing = new Pricing(prices);
  }

  public Facts read(SpanView span) {
    return read(span, 0);
  }

  /** {@code revision} is when it was fetched from a source whose spans change. */
  public Facts read(SpanView span, long revision) {
    Reading reading = rules.begin(span);
    try {
      ALL.invokeExact(reading);
    } catch (Throwable e) {
      Throwables.throwIfUnchecked(e);
      throw new AssertionError(e);
    }
    rules.finish(reading);
    return reading.facts(
        revision, reading.is(SpanType.TOOL) ? digestOfArguments(reading) : 0, pricing.of(reading));
  }

  /** Returns false if reading the span would certainly find no response id. It is far quicker. */
  public static boolean mayHaveResponseId(SpanView span) {
    return span.attributes().has(GenAi.RESPONSE_ID)
        || LangChain.mayNameProvider(span)
        || Dspy.hasScope(span);
  }

  private static MethodHandle reader(Dialect dialect) {
    try {
      MethodHandles.Lookup here = MethodHandles.lookup();
      return MethodHandles.catchException(
          here.bind(dialect, "read", MethodType.methodType(void.class, Reading.class)),
          RuntimeException.class,
          here.findStatic(
                  Dialects.class,
                  "report",
                  MethodType.methodType(void.class, Dialect.class, RuntimeException.class))
              .bindTo(dialect));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** The span is in the journal, so a fault that stopped the gateway would stop every start. */
  @SuppressWarnings("UnusedMethod")
  private static void report(Dialect dialect, RuntimeException fault) {
    if (FAULTY.add(dialect)) {
      log.error("A dialect failed on a span, which is kept but may be misread", fault);
    }
  }

  private static int digestOfArguments(Reading tool) {
    for (Key key : INPUTS) {
      Value value = tool.attributes().get(key);
      if (value != null && value.encoded().length() > 0) {
        return value.encoded().crc32c() | 1;
      }
    }
    return 0;
  }
}
