package dev.turngate.receive;

import dev.turngate.http.Body;
import dev.turngate.http.Budget;
import dev.turngate.http.HttpServer;
import dev.turngate.http.Listener;
import dev.turngate.http.ServerCertificate;
import dev.turngate.http.Transport;
import dev.turngate.otlp.Signal;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServerStreamTracer;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ReflectiveChannelFactory;
import io.netty.channel.ServerChannel;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** OTLP/gRPC, by grpc-java on the gateway's own event loops. Messages stay bytes. */
public final class GrpcServer implements AutoCloseable {
  private static final int MAX_CALLS_PER_CONNECTION = 100;
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);

  /** The library logs a stack trace for each bad request. Those are counted instead. */
  private static final Logger LIBRARY_LOG = Logger.getLogger("io.grpc");

  private final Server server;

  public GrpcServer(
      Transport transport,
      Listener listener,
      @Nullable ServerCertificate certificate,
      Intake intake,
      Executor workers,
      Budget budget)
      throws IOException {
    LIBRARY_LOG.setLevel(Level.SEVERE);
    var builder =
        NettyServerBuilder.forAddress(listener.address())
            .bossEventLoopGroup(transport.loops())
            .workerEventLoopGroup(transport.loops())
            .channelFactory(() -> listeningChannel(transport, intake))
            .executor(workers)
            .maxInboundMessageSize(Body.MAX_BYTES)
            .maxConcurrentCallsPerConnection(MAX_CALLS_PER_CONNECTION)
            .permitKeepAliveTime(5, TimeUnit.SECONDS)
            .permitKeepAliveWithoutCalls(true)
            .addStreamTracerFactory(
                new ServerStreamTracer.Factory() {
                  @Override
                  public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
                    return new GrpcCall(intake, budget.lease(), method, headers);
                  }
                });
    for (Signal signal : Signal.values()) {
      builder.addService(service(signal, transport, listener.readTimeout()));
    }
    builder.addService(GrpcHealth.service(intake));
    if (certificate != null) {
      builder.sslContext(GrpcSslContexts.configure(certificate.context()).build());
    }
    try {
      server = builder.build().start();
    } catch (IOException e) {
      throw HttpServer.cannotListen(
          listener.address(), Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  /**
   * The library has no hook for a new connection, so the listening channel sets each one up before
   * handing it over.
   */
  private static ServerChannel listeningChannel(Transport transport, Intake intake) {
    ServerChannel listening = new ReflectiveChannelFactory<>(transport.channel()).newChannel();
    listening
        .pipeline()
        .addLast(
            new ChannelInboundHandlerAdapter() {
              @Override
              public void channelRead(ChannelHandlerContext ctx, Object accepted) {
                var connection = (Channel) accepted;
                connection.pipeline().addFirst(new Http1OnGrpcPort(intake));
                ctx.fireChannelRead(connection);
              }
            });
    return listening;
  }

  /** The method that takes a signal, with its messages as bytes. */
  public static MethodDescriptor<InputStream, InputStream> export(Signal signal) {
    String service =
        switch (signal) {
          case TRACES -> "trace.v1.TraceService";
          case LOGS -> "logs.v1.LogsService";
          case METRICS -> "metrics.v1.MetricsService";
        };
    return method("opentelemetry.proto.collector." + service + "/Export");
  }

  /** A unary method with its messages as bytes. */
  public static MethodDescriptor<InputStream, InputStream> method(String name) {
    return MethodDescriptor.newBuilder(new Bytes(), new Bytes())
        .setType(MethodDescriptor.MethodType.UNARY)
        .setFullMethodName(name)
        .build();
  }

  private static ServerServiceDefinition service(
      Signal signal, Transport transport, Duration timeout) {
    var export = export(signal);
    return ServerServiceDefinition.builder(Objects.requireNonNull(export.getServiceName()))
        .addMethod(
            export,
            (call, headers) -> GrpcCall.current().start(signal, call, transport.loops(), timeout))
        .build();
  }

  public int port() {
    return server.getPort();
  }

  /** Sends GOAWAY, and lets the calls being served finish. */
  @Override
  public void close() {
    try {
      server.shutdown().awaitTermination(DRAIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    server.shutdownNow();
  }

  /** Hands the stream itself on. The library closes it when the listener returns. */
  private static final class Bytes implements MethodDescriptor.Marshaller<InputStream> {
    @Override
    public InputStream stream(InputStream message) {
      return message;
    }

    @Override
    public InputStream parse(InputStream message) {
      return message;
    }
  }
}
