package dev.turngate.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turngate.exporters.OtlpHttpSettings;
import dev.turngate.otlp.Signal;
import dev.turngate.settings.ConfigException;
import dev.turngate.testing.Seen;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

class ConfigFileTest {
  private static final Path EXAMPLES = Path.of("..", "config");
  private static final Map<String, String> ENVIRONMENT =
      Map.of("PROVIDER_KEY", "hunter2", "EMPTY", "", "BROKEN", "hunter2\r\nx: y");

  private static Config parse(String yaml) {
    return ConfigFile.parse(yaml.replace("\\n", "\n"), ENVIRONMENT);
  }

  static List<Path> examples() throws IOException {
    try (var files = Files.list(EXAMPLES)) {
      return Stream.concat(
              files.filter(file -> file.toString().endsWith(".yaml")),
              Stream.of(Path.of("../examples/compose/turngate.yaml")))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void everyExample_loads(Path example) throws IOException {
    Map<String, String> variables = new HashMap<>();
    Pattern.compile("env:(\\w+)}")
        .matcher(Files.readString(example))
        .results()
        .forEach(
            name -> variables.put(name.group(1), "value-of-" + name.group(1).replace('_', '-')));
    Config config = ConfigFile.load(example, variables);
    assertThat(config.exporters()).isNotEmpty();
    assertThat(config.unrouted()).isEmpty();
  }

  @Test
  void kubernetesExample_hasAConfigurationThatLoads() throws IOException {
    Object configMap =
        new Yaml()
            .loadAll(Files.readString(Path.of("../examples/kubernetes/turngate.yaml")))
            .iterator()
            .next();
    Config config =
        ConfigFile.parse(
            Seen.JSON.valueToTree(configMap).at("/data/config.yaml").asText(),
            Map.of("INGEST_KEY", "a", "METRICS_KEY", "b", "TURNGATE_KEY", "c"));
    assertThat(config.auth().keys()).hasSize(3);
  }

  @Test
  void defaultsExample_isTheDefaults() {
    assertThat(ConfigFile.load(EXAMPLES.resolve("defaults.yaml"), Map.of())).isEqualTo(parse(""));
    assertThat(parse("").http().address().toString()).endsWith("127.0.0.1:4318");
  }

  @Test
  void filesAsWindowsSavesThem_readTheSame(@TempDir Path folder) throws IOException {
    String yaml = "data_dir: daten-ü\r\nturns:\r\n  grace: 1m30s \r\n";
    for (byte[] saved : List.of(("\uFEFF" + yaml).getBytes(UTF_8), yaml.getBytes(UTF_16))) {
      Path file = Files.write(folder.resolve("c.yaml"), saved);
      assertThat(ConfigFile.load(file, Map.of()).turns().grace()).isEqualTo(Duration.ofSeconds(90));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "  grace:\u00a01s",
        "  grace:\u00a0 1s",
        "\u00a0\u00a0grace: 1s",
        "  grace: 1s\u00a0"
      })
  void noBreakSpace_isNamedWithItsLine(String line) {
    assertThatThrownBy(
            () -> parse("data_dir: 'a\u00a0' # b\u00a0\nturns:\n" + line + "\n  idle_timeout: 1m"))
        .hasMessageStartingWith("configuration:3: this line has a no-break space");
  }

  @Test
  void variables_areFilledIn() {
    Config config =
        parse("data_dir: ${env:EMPTY:-a}/${env:UNSET:-b}/${env:PROVIDER_KEY}/$${env:X}");
    assertThat(config.dataDir()).isEqualTo(Path.of("a/b/hunter2/${env:X}"));
  }

  @ParameterizedTest
  @CsvSource({
    "endpoint, https://h, https://h/v1/traces",
    "endpoint, https://h:1/otel/?a=b, https://h:1/otel/v1/traces?a=b",
    "endpoint, https://h/otel/v1/traces, https://h/otel/v1/traces",
    "traces_endpoint, https://h/spans, https://h/spans"
  })
  void endpoint_getsTheTracesPathOnce(String key, String given, String url) {
    var exporter =
        parse("exporters: {otlp_http: {%s: '%s'}}".formatted(key, given)).exporters().get(0);
    assertThat(((OtlpHttpSettings) exporter.settings()).urls().get(Signal.TRACES)).hasToString(url);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "turns:\\n  grase: 1s | :2: turns.grase: unknown key; allowed here: grace, idle_timeout",
        "turns:\\n\\n  grace: 6 | :3: turns.grace: \"6\" is not allowed; expected a duration such as",
        "turns: {memory: 64M} | turns.memory: \"64M\" is not allowed; expected a size such as",
        "turns: {grace: '${env:PROVIDER_KEY}'} | \"${env:PROVIDER_KEY}\" is not allowed",
        "turns: {grace: 1s}\\nturns: {} | :2: turns: given twice; the first is on line 1",
        "turns:\\n\tgrace: 1s | :2: not valid YAML at column 1",
        "turns: [1] | turns: expected keys with values",
        "data_dir: ${env:UNSET} | data_dir: the environment variable UNSET is not set",
        "receivers: {otlp: {protocols: {http: {endpoint: '4318'}}}} | expected an address and a port",
        "api: {} | api.endpoint: needs a value",
        "api: {endpoint: ':1', tls: {cert_file: none.pem, key_file: none.pem}} | api.tls.cert_file: cannot read",
        "api: {endpoint: ':1', tls: {cert_file: pom.xml, key_file: pom.xml}} | expected PEM",
        "auth: {keys: []} | lists no key",
        "routes: [{when: turn.outcom == 'failed', to: [sessions]}] | no such field; there are turn.project",
        "routes: [{when: turn.outcome == 'error', to: [sessions]}] | turn.outcome is completed",
        "routes: [{when: turn.total_tokens > '5', to: [sessions]}] | routes[0].when: at character 19",
        "routes: [{when: turn.session, to: [sessions]}] | expected type 'bool'",
        "routes: [{content: , to: [sessions]}] | routes[0].content: needs a value",
        "routes: [{sample: 5, to: [sessions]}] | expected {percent: 5",
        "routes: [{sample: {percent: 101}, to: [sessions]}] | from 0 to 100",
        "routes: [{redact: {}, to: [sessions]}] | masks nothing",
        "routes: [{redact: {patterns: ['(?=x)']}, to: [sessions]}] | RE2",
        "routes: [{redact: {builtin: [phones]}, to: [sessions]}] | api_keys, emails, card_numbers",
        "routes: [{max_value_size: 10B, to: [sessions]}] | at least 64B",
        "auth: {keys: [{key: k}]} | needs scopes",
        "auth: {keys: [{key: '', scopes: [ingest]}]} | expected letters",
        "auth: {keys: [{key: k, scopes: [read]}]} | one of [ingest, api.traces.read",
        "auth: {keys: [{key: k, project: [a, b], scopes: [ingest]}]} | has one project",
        "auth: {keys: [{key: k, scopes: [ingest]}, {key: k, scopes: [metrics]}]} | same as an earlier key",
        "auth: {open: true, keys: [{key: k, scopes: [ingest]}]} | cannot stand beside keys",
        "auth: {cors_origins: ['https://app.example.com/']} | an origin without a path",
        "exporters: {sessions: {retention: {max_age: 30}}} | a duration",
        "receivers: {} | lists no receiver",
        "conventions: {span_types: [{name: x}]} | conventions.span_types[0]: needs a type",
        "conventions: {span_types: [{value: x, type: tool}]} | needs a name or an attribute",
        "conventions: {mcp_servers: [{tool: x}]} | conventions.mcp_servers[0].label: needs a value",
        "conventions: {session_keys: ['a.*']} | expected an attribute's name, or default",
        "exporters: {file: {path: x, signals: [spans]}} | expected one of traces, logs, metrics",
        "exporters: {} | lists no exporter",
        "exporters: {kafka: {}} | exporters.kafka: unknown exporter type; allowed: sessions, file, otlp_http",
        "exporters: {file: {}} | exporters.file.path: needs a value",
        "exporters: {file/a: {path: x}, file/b: {path: ./x}} | has the same file as file/a",
        "exporters: {otlp_http: {endpoint: 'h:4318'}} | expected a URL that starts with http",
        "exporters: {otlp_http: {endpoint: 'http://u:hunter2@h'}} | go in an Authorization header",
        "processors:\\n  batch: | :2: processors.batch: is not needed: every exporter batches",
        "processors: {memory_limiter: {limit_mib: 512}} | set -Xmx or journal.max_size",
        "processors: {transform: {}} | allowed: filter, resource, attributes",
        "processors: {filter: {traces: {span: [x]}}} | processors.filter.traces: a filter has one condition in CEL",
        "processors: {filter: {drop: 'span.nam == 1'}} | no such field; there are span.name,",
        "processors: {filter: {drop: 'span.kind == \"SERVER\"'}} | span.kind is unspecified, internal, server",
        "processors: {resource: {attributes: [{key: a, action: upsert}]}} | needs either value or from_attribute",
        "processors: {attributes: {actions: [{key: a, action: extract}]}} | one of insert, update, upsert, delete, hash",
        "processors: {attributes: {actions: [{action: delete}]}} | actions[0].key: needs a value",
        "service: {pipelines: {}} | :1: service: is not needed",
        "extensions: {health_check: {}} | /healthz, /readyz and grpc.health.v1 are always served",
        "exporters: {otlp: {endpoint: 'h:4317', sending_queue: {}}} | the journal on disk is every exporter's queue",
        "exporters: {otlphttp: {endpoint: 'http://h', retry_on_failure: {enabled: true}}} | retries until it has delivered",
        "exporters: {otlp_grpc: {endpoint: 'https://h/hunter2'}} | a URL with a path is for otlp_http",
        "exporters: {otlp_grpc: {endpoint: 'h:1', headers: {k-bin: hunter2}}} | do not end in -bin",
        "exporters: {parquet: {path: 'gs://lake'}} | expected a folder or s3://BUCKET/PREFIX",
        "exporters: {parquet: {path: a}, parquet/b: {path: ./a}} | has the same path as parquet",
        "alerts: [{name: a, when: 'turn.silence > 5', webhook: {url: 'http://h'}}] | alerts[0].when: at character 14",
        "alerts: [{name: a, when: 'true', webhook: {url: hunter2}}] | webhook.url: expected a URL",
        "alerts: [{name: a, when: 'true', webhook: {url: 'http://h'}}, {name: A}] | is the same as an earlier alert's",
        "routes: [{to: [sessions], when: 'turn.silence > duration(\"1m\")'}] | no such field",
        "auth: {projects: {a: {rate_limit: 100}}} | as in {spans_per_second: 1000}",
        "exporters: {otlp_http: {endpoint: 'http://h', encoding: xml}} | expected one of proto, json",
        "exporters: {otlp_http: {endpoint: 'http://h', headers: {k: '${env:BROKEN}'}}} | headers: header 1 cannot be set",
        "exporters: {otlp_http: {headers: {k: \"hunter2}}} | not valid YAML",
        "routes:\\n  - to: [sessions]\\n  - to: [fiel] | :3: routes[1].to[0]: \"fiel\" is not allowed; expected one of the exporters: sessions"
      })
  void mistakes_nameTheLineTheKeyAndWhatIsAllowed_butNoSecret(String yaml, String message) {
    assertThatThrownBy(() -> parse(yaml))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "https://a.example.com, other.org, true",
    "https://a.example.com, 'x, .example.com', false",
    "https://notexample.com, example.com, true",
    "https://10.1.2.3, 10.0.0.0/8, false",
    "https://localhost, '', false",
    "http://a.example.com, '', false"
  })
  void proxyVariables_areHonoured(String endpoint, String noProxy, boolean proxied) {
    Config config =
        ConfigFile.parse(
            "exporters: {otlp_http: {endpoint: '" + endpoint + "'}}",
            Map.of("https_proxy", "proxy.example:3128", "NO_PROXY", noProxy));

    assertThat(((OtlpHttpSettings) config.exporters().get(0).settings()).client().proxy())
        .isEqualTo(proxied ? URI.create("http://proxy.example:3128") : null);
  }
}
