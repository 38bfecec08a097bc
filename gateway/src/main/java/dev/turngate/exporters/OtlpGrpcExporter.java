package dev.turngate.exporters;

import com.google.common.base.Throwables;
import com.google.common.primitives.Longs;
import dev.turngate.export.ExportRefusedException;
import dev.turngate.export.RetryLaterException;
import dev.turngate.http.Outbound;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.GrpcServer;
import io.grpc.CallOptions;
import io.grpc.Compressor;
import io.grpc.CompressorRegistry;
import io.grpc.ConnectivityState;
import io.grpc.HttpConnectProxiedSocketAddress;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Sends turns to a provider or a Collector over OTLP/gRPC. */
final class OtlpGrpcExporter extends OtlpExporter {
  private static final Metadata.Key<byte[]> DETAILS =
      Metadata.Key.of("grpc-status-details-bin", Metadata.BINARY_BYTE_MARSHALLER);

  private final OtlpGrpcSettings settings;

  private final ManagedChannel channel;
  private final ProviderMessages messages;

  OtlpGrpcExporter(OtlpGrpcSettings settings) throws IOException {
    super(settings.concurrency());
    this.settings = settings;

    ClientSettings client = settings.client();
    var headers = new Metadata();
    client
        .headers()
        .forEach(
            (name, value) ->
                headers.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value));
    var compressors = CompressorRegistry.newEmptyInstance();
    compressors.register(new FastGzip());
    var builder =
        NettyChannelBuilder.forTarget("dns:///" + settings.server().getAuthority())
            .userAgent("Turngate")
            .disableRetry()
            .disableServiceConfigLookUp()
            .compressorRegistry(compressors)
            .proxyDetector(target -> through(client.proxy(), target))
            .intercept(MetadataUtils.newAttachHeadersInterceptor(headers));
    if (settings.server().getScheme().equals("http")) {
      builder.usePlaintext();
    } else if (client.caFile() != null) {
      builder.sslContext(
          GrpcSslContexts.forClient().trustManager(client.caFile().toFile()).build());
    }
    channel = builder.build();
    messages =
        new ProviderMessages(client.headers().values(), Stream.ofNullable(client.proxy()).toList());
  }

  private static @Nullable HttpConnectProxiedSocketAddress through(
      @Nullable URI proxy, SocketAddress target) throws IOException {
    if (proxy == null) {
      return null;
    }
    String[] login = Objects.requireNonNullElse(proxy.getUserInfo(), "").split(":", 2);
    return HttpConnectProxiedSocketAddress.newBuilder()
        .setProxyAddress(
            new InetSocketAddress(
                InetAddress.getByName(proxy.getHost()), proxy.getPort() < 0 ? 80 : proxy.getPort()))
        .setTargetAddress((InetSocketAddress) target)
        .setUsername(login.length == 2 ? login[0] : null)
        .setPassword(login.length == 2 ? login[1] : null)
        .build();
  }

  @Override
  public Sender sender(Signal signal, Checkpoint checkpoint) {
    return batch -> send(signal, Otlp.request(signal, batch, Encoding.PROTO, byte[]::new));
  }

  private Receipt send(Signal signal, Slice request) throws IOException {
    CallOptions options =
        CallOptions.DEFAULT.withDeadlineAfter(
            settings.client().timeout().toNanos(), TimeUnit.NANOSECONDS);
    // The gateway has waited out its own backoff, and the channel's grows to two minutes.
    channel.resetConnectBackoff();
    try {
      InputStream reply =
          ClientCalls.blockingUnaryCall(
              channel,
              GrpcServer.export(signal).toBuilder().setResponseMarshaller(new WholeReply()).build(),
              settings.gzip() ? options.withCompression("gzip") : options,
              new ByteArrayInputStream(request.array(), request.offset(), request.length()));
      return Otlp.receipt(signal, Slice.of(reply.readAllBytes()), Encoding.PROTO, messages);
    } catch (StatusRuntimeException e) {
      throw meaning(e, request.length());
    }
  }

  /** Each code has the meaning of the HTTP status that OTLP pairs it with. */
  private IOException meaning(StatusRuntimeException failure, int plainBytes) {
    Status status = failure.getStatus();
    Throwable cause = status.getCause();
    String words =
        messages.clean(
            Objects.requireNonNullElse(status.getDescription(), "")
                + (cause == null ? "" : ": " + Throwables.getRootCause(cause).getMessage()));
    String message = "gRPC " + status.getCode() + (words.isEmpty() ? "" : ": " + words);
    Duration pause = retryDelay(failure.getTrailers());
    if (!pause.isZero()
        || (cause != null && channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE)) {
      return new RetryLaterException(
          cause instanceof SSLException
              ? message + "; without TLS, set tls: {insecure: true}"
              : message,
          pause);
    }
    // One code stands for a message that is too large and for a quota, and only the words differ.
    if (status.getCode() == Status.Code.RESOURCE_EXHAUSTED
        && !words.matches("(?i).*(larger than|too large|exceeds max).*")) {
      return new RetryLaterException(message, pause);
    }
    return new ExportRefusedException(
        switch (status.getCode()) {
          case RESOURCE_EXHAUSTED -> Otlp.tooLarge(plainBytes);
          case INVALID_ARGUMENT -> ExportRefusedException.Kind.INVALID;
          case UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED, ABORTED ->
              ExportRefusedException.Kind.UNAVAILABLE;
          default -> ExportRefusedException.Kind.FAILED;
        },
        message);
  }

  /** Reads the {@code google.rpc.RetryInfo} among a status's details. */
  private static Duration retryDelay(@Nullable Metadata trailers) {
    byte[] status = trailers == null ? null : trailers.get(DETAILS);
    try {
      for (var in = new ProtoReader(status == null ? Slice.EMPTY : Slice.of(status)); in.next(); ) {
        var detail = new Fields(in.field() == 3 ? in.bytes() : Slice.EMPTY, 2);
        if (detail.text(1).endsWith("/google.rpc.RetryInfo")) {
          var delay = new Fields(new Fields(detail.bytes(2), 1).bytes(1), 2);
          return Duration.ofSeconds(
              Longs.constrainToRange(delay.number(1), 0, Outbound.MAX_RETRY_AFTER.toSeconds()),
              Longs.constrainToRange(delay.number(2), 0, 999_999_999));
        }
      }
      return Duration.ZERO;
    } catch (MalformedException e) {
      return Duration.ZERO;
    }
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  private static final class FastGzip implements Compressor {
    @Override
    public String getMessageEncoding() {
      return "gzip";
    }

    @Override
    public OutputStream compress(OutputStream out) {
      return new ByteArrayOutputStream() {
        @Override
        public void close() throws IOException {
          Gzip.compress(new Slice(buf, 0, count)).writeTo(out);
          out.close();
        }
      };
    }
  }

  /** The library closes a reply's own stream before the call returns. */
  private static final class WholeReply implements MethodDescriptor.Marshaller<InputStream> {
    @Override
    public InputStream stream(InputStream message) {
      return message;
    }

    @Override
    public InputStream parse(InputStream message) {
      try {
        return new ByteArrayInputStream(message.readAllBytes());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
