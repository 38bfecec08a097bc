package dev.turngate.receive;

import dev.turngate.http.Body;
import dev.turngate.http.Budget;
import dev.turngate.http.Headers;
import dev.turngate.http.Refusal;
import dev.turngate.http.Refusal.Reason;
import dev.turngate.otlp.ProtoCheck;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import io.grpc.Context;
import io.grpc.KnownLength;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One export call. It is the call's tracer too, because only a tracer hears of a message's bytes
 * while the library is still gathering them, and those count against the shared budget.
 */
final class GrpcCall extends ServerStreamTracer {
  private static final Context.Key<GrpcCall> CURRENT = Context.key("turngate.call");
  private static final Metadata.Key<byte[]> DETAILS =
      Metadata.Key.of("grpc-status-details-bin", Metadata.BINARY_BYTE_MARSHALLER);

  private final Intake intake;
  private final Budget.Lease lease;
  private final String path;
  private final Headers headers;

  /** This is null before the start and after the answer. */
  private @Nullable ServerCall<InputStream, InputStream> call;

  private @Nullable Future<?> deadline;

  /**
   * Once this is set, the lease is held until the journal has answered, whatever the client does.
   */
  private boolean serving;

  private long wireBytes;

  GrpcCall(Intake intake, Budget.Lease lease, String method, Metadata metadata) {
    path = "/" + method;
    headers =
        name ->
            Objects.requireNonNullElse(
                metadata.get(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER)), "");
    this.intake = intake;
    this.lease = lease;
  }

  static GrpcCall current() {
    return Objects.requireNonNull(CURRENT.get());
  }

  @Override
  public Context filterContext(Context context) {
    return context.withValue(CURRENT, this);
  }

  synchronized ServerCall.Listener<InputStream> start(
      Signal signal,
      ServerCall<InputStream, InputStream> started,
      ScheduledExecutorService timer,
      Duration timeout) {
    call = started;
    Runnable expire =
        () -> refuseEarly(new Refusal(Reason.TIMEOUT, "the message arrived too slowly"));
    deadline = timer.schedule(expire, timeout.toMillis(), TimeUnit.MILLISECONDS);
    try {
      intake.admit(headers);
      started.request(1);
    } catch (Refusal refusal) {
      refuse(refusal);
    }
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(InputStream message) {
        serve(signal, message);
      }

      @Override
      public void onHalfClose() {
        refuseEarly(new Refusal(Reason.MALFORMED, "the call had no message"));
      }

      @Override
      public void onCancel() {
        abandon();
      }

      @Override
      public void onComplete() {
        abandon();
      }
    };
  }

  @Override
  public synchronized void inboundWireSize(long bytes) {
    try {
      if (call != null) {
        lease.add(bytes);
        wireBytes += bytes;
      }
    } catch (Refusal refusal) {
      refuseEarly(refusal);
    }
  }

  /** The library refuses a message that announces too many bytes by itself. */
  @Override
  public void streamClosed(Status status) {
    if (status.getCode() == Status.Code.RESOURCE_EXHAUSTED && abandon()) {
      intake.count(headers, path, Body.tooLarge());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The client hears of every outcome.
  private void serve(Signal signal, InputStream message) {
    if (!beginServing()) {
      return;
    }
    try {
      intake
          .acceptOtlp(
              headers,
              path,
              signal,
              () -> ProtoCheck.accept(read(message), signal.request()),
              lease,
              intake.awaitAdmission())
          .whenComplete(
              (ack, failure) -> {
                if (failure == null) {
                  acknowledge(ack);
                } else {
                  refuse(Refusal.of(failure));
                }
              });
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      lease.keepBorrowed();
      refuse(Refusal.of(e));
    }
  }

  private Slice read(InputStream message) {
    try {
      Body body =
          Body.read(message, message instanceof KnownLength ? message.available() : -1, lease);
      lease.add(-wireBytes());
      return body.bytes().view();
    } catch (StatusRuntimeException e) {
      throw Body.tooLarge();
    } catch (IOException e) {
      throw new Refusal(Reason.MALFORMED, "the message is not valid gzip: " + e.getMessage());
    }
  }

  private synchronized long wireBytes() {
    return wireBytes;
  }

  /**
   * Refuses the call unless it is being served. Then its bytes are in use, and only the journal's
   * answer ends it.
   */
  private synchronized void refuseEarly(Refusal refusal) {
    if (!serving) {
      refuse(refusal);
    }
  }

  private synchronized boolean beginServing() {
    cancelDeadline();
    serving = call != null;
    return serving;
  }

  private synchronized void acknowledge(Ack ack) {
    var open = finish();
    if (open != null) {
      open.sendHeaders(new Metadata());
      open.sendMessage(new ByteArrayInputStream(ack.encode().copy()));
      open.close(Status.OK, new Metadata());
    }
  }

  private synchronized void refuse(Refusal refusal) {
    var open = finish();
    if (open != null) {
      intake.count(headers, path, refusal);
      var status = RpcStatus.of(refusal);
      var trailers = new Metadata();
      trailers.put(DETAILS, status.proto().copy());
      open.close(status.code().toStatus().withDescription(status.message()), trailers);
    }
  }

  /** Returns whether the call was still waiting for its message. */
  private synchronized boolean abandon() {
    return !serving && finish() != null;
  }

  private @Nullable ServerCall<InputStream, InputStream> finish() {
    cancelDeadline();
    lease.close();
    var open = call;
    call = null;
    return open;
  }

  private void cancelDeadline() {
    if (deadline != null) {
      deadline.cancel(false);
    }
  }
}
