package dev.turngate.turn;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.ParentLink;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.price.Price;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One span in its place in a turn. The rules fill it in, and after that it does not change. */
public final class Step {
  public static final Comparator<Step> BY_START =
      (one, other) ->
          one.facts.startNanos() != other.facts.startNanos()
              ? Long.compare(one.facts.startNanos(), other.facts.startNanos())
              : Long.compareUnsigned(one.facts.spanId(), other.facts.spanId());

  /** Clocks are coarse, so of steps that end together the one that began later is the later. */
  public static final Comparator<Step> BY_END =
      (one, other) ->
          one.facts.endNanos() != other.facts.endNanos()
              ? Long.compare(one.facts.endNanos(), other.facts.endNanos())
              : BY_START.compare(one, other);

  private static final int MAX_TWINS = 8;

  private static final String UNKNOWN = "unknown";
  private static final String UNKNOWN_SERVICE = "unknown_service";
  private static final String FUNCTION = "function";

  /** The words that the gateway itself supplies where spans are silent. */
  public static final Set<String> DEFAULT_WORDS = Set.of(UNKNOWN_SERVICE, FUNCTION, Fact.MCP_CALL);

  public final Facts facts;

  /**
   * This is null at the top of the trace, and where the parent is missing or would close a cycle.
   */
  @Nullable Step parent;

  /** The step without a parent that this one hangs from. */
  Step top = this;

  int depth;

  /** The latest end of this span and those above it. */
  long outerEndNanos;

  SpanType type;
  boolean failed;

  /** The usage that this span states, or the fuller one of a span that describes the same call. */
  Usage reported;

  /** The nearest agent above, or the step itself if it is one. */
  @Nullable Step agent;

  /** The agent at the top of {@link #agent}'s line. */
  @Nullable Step root;

  /** What this span adds to its turn's usage. */
  Usage counted = Usage.NONE;

  /** For an agent, the tokens of its own calls. */
  Usage own = Usage.NONE;

  /** What {@link #counted} cost, and for an agent what its own calls did. */
  Cost cost = Cost.NONE;

  Cost ownCost = Cost.NONE;

  @Nullable CostSource costSource;

  /** Whether usage is counted on it or above it. */
  boolean covered;

  /** The step that names the model of what is counted here. */
  Step modelFrom = this;

  @Nullable Price price;

  /**
   * The cost that this span states, or that one of the same call does. It is negative if none does.
   */
  long reportedCost;

  int arguments;
  int repeats;

  /** Whether it is the first call of a loop. */
  boolean startsLoop;

  /** For a step without a type, the nearest above it that has one. */
  @Nullable Step typedAbove;

  /** For a typed step, these are the typed steps that only untyped ones separate from it. */
  List<Step> typedBelow = List.of();

  /** What is counted below it, and whether any of that is without crossing into a subagent. */
  Usage countedBelow = Usage.NONE;

  boolean ownBelow;

  /** The span's own words and, where it is silent, those of spans that describe the same call. */
  private Facts.Words words;

  private boolean mcp;

  /** The step that describes the same call and kept the type. */
  @Nullable Step absorbedBy;

  private List<Step> absorbed = List.of();

  /** Whether it is an agent only because the spans below it say that they are part of one. */
  boolean implied;

  Step(Facts facts) {
    this.facts = facts;
    this.type = facts.type();
    this.failed = facts.failed();
    this.reported = facts.usage();
    this.words = facts.words();
    this.price = facts.price();
    this.reportedCost = facts.reportedCost();
    this.arguments = facts.arguments();
    this.mcp =
        Fact.MCP_CALL.equals(facts.get(Fact.TOOL_TYPE)) || facts.get(Fact.MCP_SERVER) != null;
  }

  public static Step earlier(@Nullable Step known, Step step) {
    return known == null || BY_START.compare(step, known) < 0 ? step : known;
  }

  public static Step later(@Nullable Step known, Step step) {
    return known == null || BY_END.compare(step, known) > 0 ? step : known;
  }

  /** Takes over from a span that describes the same call. */
  void absorb(Step twin) {
    twin.type = SpanType.OTHER;
    twin.absorbedBy = this;
    if (absorbed.size() < MAX_TWINS) {
      absorbed = absorbed.isEmpty() ? new ArrayList<>() : absorbed;
      absorbed.add(twin);
    }
    price = Price.better(price, twin.price);
    reportedCost = reportedCost < 0 ? twin.reportedCost : reportedCost;
    twin.reportedCost = -1;
    arguments = arguments == 0 ? twin.arguments : arguments;
    words = words.or(twin.words);
    mcp |= twin.mcp;
  }

  /** Makes it stand for an agent that has no span of its own. */
  void imply(@Nullable String name) {
    var named = new Facts.Words();
    named.set(Fact.AGENT_NAME, name);
    words = words.or(named);
    type = SpanType.AGENT;
    implied = true;
  }

  public @Nullable String get(Fact fact) {
    return words.get(fact);
  }

  public long id() {
    return facts.spanId();
  }

  public SpanType type() {
    return type;
  }

  public Outcome outcome() {
    return failed
        ? Outcome.FAILED
        : get(Fact.CANCELLED_BY) == null ? Outcome.COMPLETED : Outcome.CANCELLED;
  }

  public @Nullable Step parent() {
    return parent;
  }

  /** The agent that it belongs to, or itself if it is one. */
  public @Nullable Step agent() {
    return agent;
  }

  public boolean isSubagent() {
    return type == SpanType.AGENT && parentAgent() != null;
  }

  /** Whether it is this subagent or belongs to it. Null stands for any root agent, or none. */
  public boolean isWorkOf(@Nullable Step subagent) {
    return agent == (subagent == null ? root : subagent);
  }

  /** An agent's own, or a generation's. */
  public Usage usage() {
    return type == SpanType.AGENT ? own : type == SpanType.GENERATION ? reported : Usage.NONE;
  }

  /** An agent's own, or a generation's. */
  public Cost cost() {
    return type == SpanType.AGENT ? ownCost : cost;
  }

  /** What it adds to its turn's usage, whatever its type. */
  public Usage counted() {
    return counted;
  }

  /** What the spans below it add to its turn's usage. */
  public Usage countedBelow() {
    return countedBelow;
  }

  public Cost countedCost() {
    return cost;
  }

  /** Returns where {@link #countedCost} is from, or null if it is unknown. */
  public @Nullable CostSource costSource() {
    return costSource;
  }

  public String countedModel() {
    return Objects.requireNonNullElse(modelFrom.get(Fact.MODEL), UNKNOWN);
  }

  public @Nullable String responseId() {
    return type == SpanType.GENERATION ? Facts.usableResponseId(words) : null;
  }

  public String toolName() {
    return Objects.requireNonNullElse(get(Fact.TOOL_NAME), UNKNOWN);
  }

  /**
   * Returns how often a tool in a loop was called with these arguments, or 0 for any other step.
   */
  public int repeats() {
    return repeats;
  }

  public long durationNanos() {
    return facts.endNanos() - facts.startNanos();
  }

  public String toolType() {
    return mcp ? Fact.MCP_CALL : Objects.requireNonNullElse(get(Fact.TOOL_TYPE), FUNCTION);
  }

  /** Whether its content is arguments and a result, not messages. */
  public boolean describesTool() {
    return facts.type() == SpanType.TOOL && !implied;
  }

  /** Returns the span's own words, with the gaps filled from the spans of the same call. */
  public Facts.Words words() {
    return words;
  }

  public boolean hasTwins() {
    return !absorbed.isEmpty();
  }

  /** This step, then those that describe the same call. */
  public List<Step> sameCall() {
    var call = new ArrayList<>(List.of(this));
    for (int i = 0; i < call.size() && call.size() < MAX_TWINS; i++) {
      call.get(i).absorbed.stream().filter(twin -> !call.contains(twin)).forEach(call::add);
    }
    return call;
  }

  /** This step, and the agents whose names its enrichment repeats. */
  public List<Step> enrichedFrom() {
    return Stream.of(this, agent, root, parentAgent()).filter(Objects::nonNull).toList();
  }

  /** Whether it retrieves documents or embeds text, which is shown although it has no type. */
  public boolean isLookup() {
    return type == SpanType.OTHER
        && (Fact.RETRIEVAL.equals(get(Fact.ACTIVITY)) || Fact.EMBEDDING.equals(get(Fact.ACTIVITY)));
  }

  boolean isAnswer() {
    return Fact.ANSWER.equals(get(Fact.ACTIVITY));
  }

  boolean isMcp() {
    return mcp;
  }

  /** The id as sent, else the name, else the service's name. */
  public String agentId() {
    String id = get(Fact.AGENT_ID);
    String named = id == null ? get(Fact.AGENT_NAME) : id;
    return named == null ? service() : named;
  }

  String service() {
    return Objects.requireNonNullElse(facts.get(Fact.SERVICE), UNKNOWN_SERVICE);
  }

  /** Returns the agent that delegated to this subagent, or null for a root. */
  public @Nullable Step parentAgent() {
    return parent == null ? null : parent.agent;
  }

  /** Whether the turn starts here, or comes here from a process that does not report to us. */
  public boolean isEntry() {
    return parent == null && (facts.parentId() == 0 || facts.parentLink() != ParentLink.LOCAL);
  }
}
