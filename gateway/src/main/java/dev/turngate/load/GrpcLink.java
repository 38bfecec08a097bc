package dev.turngate.load;

import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.GrpcServer;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.TimeUnit;

/** Sends over OTLP/gRPC. All senders share one connection. */
final class GrpcLink extends Link {
  private final ManagedChannel channel;
  private final Channel withKey;

  GrpcLink(URI server, String key) {
    var builder = NettyChannelBuilder.forAddress(server.getHost(), server.getPort());
    channel = (server.getScheme().equals("https") ? builder : builder.usePlaintext()).build();
    var headers = new Metadata();
    if (!key.isEmpty()) {
      headers.put(
          Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + key);
    }
    withKey =
        ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  @Override
  public boolean offer(Slice body) throws IOException {
    try {
      ClientCalls.blockingUnaryCall(
          withKey,
          GrpcServer.export(Signal.TRACES),
          CallOptions.DEFAULT.withDeadlineAfter(Http.TIMEOUT_MILLIS, TimeUnit.MILLISECONDS),
          new ByteArrayInputStream(body.array(), body.offset(), body.length()));
      return true;
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() == Status.Code.UNAVAILABLE && e.getCause() == null) {
        return false;
      }
      throw new IOException("the server answered " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }
}
