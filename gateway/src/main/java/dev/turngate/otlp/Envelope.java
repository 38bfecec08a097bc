package dev.turngate.otlp;

import io.opentelemetry.proto.common.v1.InstrumentationScope;
import io.opentelemetry.proto.resource.v1.Resource;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a request says around a span: its resource and its scope, each with its schema URL. */
public final class Envelope {
  private static final Key SERVICE_NAME = Key.of("service.name");

  /** The names are looked at for every span. */
  private static final int MAX_NAME_CHARS = 256;

  final Header resource;
  final Header scope;

  Envelope(Header resource, Header scope) {
    this.resource = resource;
    this.scope = scope;
  }

  /** Returns an envelope for items that the gateway makes itself. */
  public static Envelope of(String service, String scopeName) {
    var resource = new ProtoWriter(0);
    Attributes.write(resource, Resource.ATTRIBUTES_FIELD_NUMBER, SERVICE_NAME, service);
    Slice scope =
        new ProtoWriter(0).text(InstrumentationScope.NAME_FIELD_NUMBER, scopeName).slice();
    return new Envelope(
        new Header(
            new ProtoWriter(0)
                .bytes(ResourceSpans.RESOURCE_FIELD_NUMBER, resource.slice())
                .slice()),
        new Header(new ProtoWriter(0).bytes(ScopeSpans.SCOPE_FIELD_NUMBER, scope).slice()));
  }

  /** Returns the same resource with another scope. */
  public Envelope withScope(String scopeName) {
    return new Envelope(resource, of("", scopeName).scope);
  }

  /** Returns the same scope with its resource message edited. */
  public Envelope withResource(UnaryOperator<Slice> edit) {
    int number = ResourceSpans.RESOURCE_FIELD_NUMBER;
    var fields =
        new ProtoWriter(resource.fields.length())
            .bytes(number, edit.apply(field(resource.fields, number)));
    for (var in = new ProtoReader(resource.fields); in.next(); ) {
      if (in.field() != number) {
        fields.raw(in.encoded());
      }
    }
    return new Envelope(new Header(fields.slice()), scope);
  }

  public int bytes() {
    return resource.fields.length() + scope.fields.length();
  }

  /** The resource's {@code service.name}, or empty. */
  public String service() {
    if (resource.name == null) {
      String name = ofResource().text(SERVICE_NAME);
      resource.name = name == null ? "" : Text.head(name, MAX_NAME_CHARS);
    }
    return resource.name;
  }

  /** The resource's attributes that are not lists or maps, as text. */
  public Map<String, String> resourceAttributes() {
    Map<String, String> all = new HashMap<>();
    ofResource().forEachUnder(Key.of(""), all::put);
    return all;
  }

  /** Returns the resource's attributes. */
  public Attributes ofResource() {
    if (resource.attributes == null) {
      resource.attributes =
          Attributes.of(
              field(resource.fields, ResourceSpans.RESOURCE_FIELD_NUMBER),
              Resource.ATTRIBUTES_FIELD_NUMBER);
    }
    return resource.attributes;
  }

  /** The instrumentation scope's name, or empty. */
  public String scopeName() {
    if (scope.name == null) {
      Slice message = field(scope.fields, ScopeSpans.SCOPE_FIELD_NUMBER);
      scope.name =
          Text.head(field(message, InstrumentationScope.NAME_FIELD_NUMBER).text(), MAX_NAME_CHARS);
    }
    return scope.name;
  }

  private static Slice field(Slice message, int number) {
    return new Fields(message, number).bytes(number);
  }

  /** The fields of a resource's or scope's group other than its members. Read at most once. */
  static final class Header {
    final Slice fields;
    private @Nullable String name;
    private volatile @Nullable Attributes attributes;

    Header(Slice fields) {
      this.fields = fields;
    }
  }
}
