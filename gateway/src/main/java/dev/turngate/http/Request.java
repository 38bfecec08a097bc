package dev.turngate.http;

import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One request. Its body is complete by the time an endpoint serves it. */
public final class Request implements Headers {
  private final HttpRequest head;
  private final QueryStringDecoder uri;
  private final Budget.Lease lease;
  private final Body body;

  Request(HttpRequest head, Budget.Lease lease) {
    this.head = head;
    this.uri = uriOf(head);
    this.lease = lease;
    this.body = new Body(lease, announcedBytes());
  }

  /** A proxy that takes off a prefix without its slash leaves two at the start. */
  static QueryStringDecoder uriOf(HttpRequest head) {
    return new QueryStringDecoder(
        head.uri().startsWith("//") ? head.uri().substring(1) : head.uri());
  }

  /** Returns a GET request for another path, with this one's lease and headers and any more. */
  public Request toGet(String pathAndQuery, Map<String, String> moreHeaders) {
    var get =
        new DefaultHttpRequest(
            head.protocolVersion(), HttpMethod.GET, pathAndQuery, head.headers().copy());
    moreHeaders.forEach(get.headers()::set);
    return new Request(get, lease);
  }

  long announcedBytes() {
    return head.decoderResult().isSuccess() ? HttpUtil.getContentLength(head, -1L) : -1;
  }

  HttpRequest head() {
    return head;
  }

  public String method() {
    return head.method().name();
  }

  /** Refuses any other method. */
  public void require(String method) {
    if (!method().equals(method)) {
      throw new Refusal(Refusal.Reason.WRONG_METHOD, "this path takes " + method);
    }
  }

  /** Returns the path as it was sent, still percent-encoded. */
  public String path() {
    return uri.rawPath();
  }

  /** The parts between the slashes, decoded one by one so that an id may hold a slash. */
  public List<String> segments() {
    try {
      return Arrays.stream(path().split("/"))
          .skip(1)
          .map(part -> QueryStringDecoder.decodeComponent(part.replace("+", "%2B")))
          .toList();
    } catch (IllegalArgumentException e) {
      throw badEscape();
    }
  }

  public Map<String, List<String>> parameters() {
    try {
      return uri.parameters();
    } catch (IllegalArgumentException e) {
      throw badEscape();
    }
  }

  /** An empty value counts as none, as a shell loop sends it on its first round. */
  public @Nullable String parameter(String name) {
    String value = parameters().getOrDefault(name, List.of("")).get(0);
    return value.isEmpty() ? null : value;
  }

  private static Refusal badEscape() {
    return new Refusal(Refusal.Reason.MALFORMED, "the URL has an invalid percent escape");
  }

  @Override
  public String header(String name) {
    return head.headers().get(name, "");
  }

  public Body body() {
    return body;
  }

  /**
   * Returns the lease to charge for whatever else the request makes the server hold. It is closed
   * once the response is out.
   */
  public Budget.Lease lease() {
    return lease;
  }
}
