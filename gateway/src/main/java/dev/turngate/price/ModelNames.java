package dev.turngate.price;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The spellings that clouds and routers give one model. */
final class ModelNames {
  /** Other prefixes name hosts with prices of their own, such as a local server. */
  private static final Pattern ROUTE =
      Pattern.compile(
          "^(arn:aws:bedrock:.*/|projects/.*/models/|((openai|azure|azure_ai|azure_openai|anthropic|bedrock|bedrock_converse|converse|vertex_ai|gemini|google|google_genai|models|mistral|mistralai|deepseek|xai|x-ai|openrouter)[/:]){1,3})");

  private static final Pattern BEDROCK =
      Pattern.compile("^(?:([a-z-]{2,6})\\.)?anthropic\\.(.*?)(-v\\d+)?(:\\d+)?$");
  private static final Pattern SNAPSHOT =
      Pattern.compile("(-v\\d)?[-@](\\d{8}|\\d{4}-\\d\\d-\\d\\d|0\\d\\d|latest|default)$");
  private static final Pattern ONE_PRICE_EVERYWHERE =
      Pattern.compile("claude-(3|(sonnet|opus)-4(-1)?(-\\d{8})?$)");

  private ModelNames() {}

  /**
   * Returns the form in which names are compared. OpenRouter writes 4.5 where Anthropic writes 4-5.
   */
  static String key(String name) {
    return name.toLowerCase(Locale.ROOT).replace("gpt-35", "gpt-3.5").replace('.', '-');
  }

  /** Returns the keys to look a model up by, the most exact first. */
  static List<String> keys(String name) {
    String unrouted = unrouted(name);
    String bare = BEDROCK.matcher(unrouted).replaceFirst("$2");
    return Stream.of(name, unrouted, bare, SNAPSHOT.matcher(bare).replaceFirst(""))
        .map(ModelNames::key)
        .distinct()
        .toList();
  }

  /** Bedrock charges a tenth more for Claude 4.5 and later where a call stays in one geography. */
  static double surcharge(String name) {
    Matcher bedrock = BEDROCK.matcher(unrouted(name));
    return bedrock.matches()
            && bedrock.group(1) != null
            && !bedrock.group(1).equals("global")
            && !ONE_PRICE_EVERYWHERE.matcher(bedrock.group(2)).lookingAt()
        ? 1.1
        : 1;
  }

  private static String unrouted(String name) {
    return ROUTE.matcher(name.toLowerCase(Locale.ROOT)).replaceFirst("");
  }
}
