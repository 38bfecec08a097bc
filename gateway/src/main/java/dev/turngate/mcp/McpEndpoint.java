package dev.turngate.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import dev.turngate.access.Access;
import dev.turngate.access.Scope;
import dev.turngate.api.ApiEndpoint;
import dev.turngate.content.Trees;
import dev.turngate.http.Endpoint;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Slice;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * MCP's streamable HTTP transport, without sessions. Each POST has one JSON-RPC message, and gets
 * one JSON reply.
 */
public final class McpEndpoint implements Endpoint {
  private static final int MAX_BODY_BYTES = 64 << 10;

  private final Access access;
  private final ApiEndpoint api;

  /** The SDK takes a while to load, so that waits for the first request. */
  private final Supplier<Protocol> protocol;

  public McpEndpoint(Access access, ApiEndpoint api, String version) {
    this.access = access;
    this.api = api;
    protocol = Suppliers.memoize(() -> new Protocol(version));
  }

  public static boolean serves(String path) {
    return path.equals("/mcp") || path.equals("/mcp/");
  }

  @Override
  public void admit(Request request) {
    access.project(request, Scope.AGENTS_READ);
    request.require("POST");
    if (Encoding.ofContentType(request.header("content-type")) != Encoding.JSON) {
      throw new Refusal(Refusal.Reason.UNSUPPORTED_TYPE, "Content-Type must be application/json");
    }
  }

  @Override
  public CompletableFuture<Response> serve(Request request) throws IOException {
    Slice body = request.body().bytes().view();
    if (body.length() > MAX_BODY_BYTES) {
      throw new Refusal(Refusal.Reason.TOO_LARGE, "a message may have up to 64 KiB");
    }
    String version = request.header("mcp-protocol-version");
    List<String> known = protocol.get().protocolVersions();
    if (!version.isEmpty() && !known.contains(version)) {
      throw new Refusal(
          Refusal.Reason.MALFORMED,
          "this server speaks the protocol versions " + String.join(", ", known));
    }
    byte[] reply = protocol.get().answer(body.text(), new Api(api, request));
    return CompletableFuture.completedFuture(
        Response.of(reply.length == 0 ? 202 : 200, "application/json", reply));
  }

  @Override
  public Response refuse(Request request, Refusal refusal) {
    int status = refusal.reason().status();
    ObjectNode reply =
        Trees.JSON.createObjectNode().put("jsonrpc", McpSchema.JSONRPC_VERSION).putNull("id");
    reply
        .putObject("error")
        .put("code", status >= 500 ? ErrorCodes.INTERNAL_ERROR : ErrorCodes.INVALID_REQUEST)
        .put("message", refusal.getMessage());
    return Response.of(status, "application/json", reply.toString().getBytes(UTF_8))
        .with("allow", "POST");
  }
}
