package dev.turngate.receive;

import dev.turngate.otlp.Fields;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Stream;

/** Answers {@code grpc.health.v1.Health/Check} as {@code /readyz} does. It needs no key. */
final class GrpcHealth {
  private static final String SERVICE = "grpc.health.v1.Health";
  private static final int SERVING = 1;
  private static final int NOT_SERVING = 2;
  private static final int MAX_REQUEST_BYTES = 1000;

  private GrpcHealth() {}

  static ServerServiceDefinition service(Intake intake) {
    return ServerServiceDefinition.builder(SERVICE)
        .addMethod(
            GrpcServer.method(SERVICE + "/Check"),
            (call, headers) -> {
              call.request(1);
              return new ServerCall.Listener<InputStream>() {
                @Override
                public void onMessage(InputStream request) {
                  answer(request, call, intake);
                }
              };
            })
        .build();
  }

  private static void answer(
      InputStream request, ServerCall<InputStream, InputStream> call, Intake intake) {
    Status status = Status.OK;
    try {
      String name = new Fields(Slice.of(request.readNBytes(MAX_REQUEST_BYTES)), 1).text(1);
      if (name.isEmpty()
          || Stream.of(Signal.values())
              .anyMatch(signal -> name.equals(GrpcServer.export(signal).getServiceName()))) {
        call.sendHeaders(new Metadata());
        call.sendMessage(
            new ByteArrayInputStream(
                new ProtoWriter(0)
                    .varint(1, intake.isReady() ? SERVING : NOT_SERVING)
                    .slice()
                    .copy()));
      } else {
        status = Status.NOT_FOUND.withDescription("no such service");
      }
    } catch (IOException | MalformedException e) {
      status = Status.INVALID_ARGUMENT.withDescription(e.getMessage());
    }
    call.close(status, new Metadata());
  }
}
