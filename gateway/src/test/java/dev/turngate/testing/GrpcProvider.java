package dev.turngate.testing;

import com.sun.net.httpserver.Headers;
import dev.turngate.api.Call;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.GrpcServer;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * An OTLP/gRPC destination, which answers with the code that stands for its script's HTTP status.
 */
public final class GrpcProvider extends Provider {
  private final Server server;

  public GrpcProvider() throws IOException {
    var export = GrpcServer.export(Signal.TRACES);
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                ServerServiceDefinition.builder(export.getServiceName())
                    .addMethod(export, this::start)
                    .build())
            .build()
            .start();
  }

  public static Status.Code code(int status) {
    return switch (status) {
      case 200 -> Status.Code.OK;
      case 400 -> Status.Code.INVALID_ARGUMENT;
      case 403 -> Status.Code.PERMISSION_DENIED;
      case 409 -> Status.Code.ALREADY_EXISTS;
      case 413, 429 -> Status.Code.RESOURCE_EXHAUSTED;
      case 502, 503 -> Status.Code.UNAVAILABLE;
      default -> Status.Code.INTERNAL;
    };
  }

  private ServerCall.Listener<InputStream> start(
      ServerCall<InputStream, InputStream> started, Metadata metadata) {
    var headers = new Headers();
    metadata
        .keys()
        .forEach(
            name ->
                headers.add(
                    name, metadata.get(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER))));
    started.request(1);
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(InputStream message) {
        try {
          reply(
              started,
              answer(
                  new Call(
                      "/v1/traces", headers, Slice.of(message.readAllBytes()), System.nanoTime())));
        } catch (Exception e) {
          started.close(Status.fromThrowable(e), new Metadata());
        }
      }
    };
  }

  private static void reply(ServerCall<InputStream, InputStream> call, Reply reply)
      throws IOException {
    var trailers = new Metadata();
    String words = "";
    if (reply.status() == 200) {
      call.sendHeaders(new Metadata());
      call.sendMessage(new ByteArrayInputStream(reply.body().copy()));
    } else {
      words =
          (reply.status() == 413 ? "too large: " : "")
              + Seen.JSON.readTree(reply.body().text()).findPath("message").asText();
    }
    if (reply.headers().containsKey("Retry-After")) {
      Slice delay =
          new ProtoWriter(0).varint(1, Long.parseLong(reply.headers().get("Retry-After"))).slice();
      Slice detail =
          new ProtoWriter(0)
              .text(1, "type.googleapis.com/google.rpc.RetryInfo")
              .bytes(2, new ProtoWriter(0).bytes(1, delay).slice())
              .slice();
      trailers.put(
          Metadata.Key.of("grpc-status-details-bin", Metadata.BINARY_BYTE_MARSHALLER),
          new ProtoWriter(0).bytes(3, detail).slice().copy());
    }
    call.close(code(reply.status()).toStatus().withDescription(words), trailers);
  }

  @Override
  public int port() {
    return server.getPort();
  }

  @Override
  public void close() {
    server.shutdownNow();
    super.close();
  }
}
