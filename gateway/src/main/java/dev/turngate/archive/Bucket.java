package dev.turngate.archive;

import com.google.common.hash.Hashing;
import dev.turngate.export.RetryLaterException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** An archive in S3, or in a server that speaks its API. Any thread may use it. */
final class Bucket implements Storage {
  /**
   * Where the archive is.
   *
   * @param prefix empty, or with a slash at its end
   */
  record Address(String name, String prefix, @Nullable URI endpoint, @Nullable String region) {}

  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private final Address address;
  private @Nullable S3Client client;

  Bucket(Address address) {
    this.address = address;
  }

  /** The library takes a second to load, so that waits for the first file. */
  private synchronized S3Client client() {
    if (client == null) {
      var builder =
          S3Client.builder()
              .region(Region.of(Objects.requireNonNullElse(address.region(), "us-east-1")))
              .crossRegionAccessEnabled(address.endpoint() == null)
              .forcePathStyle(address.endpoint() != null)
              // Many other servers do not know the newer checksums. All check the MD5.
              .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
              .serviceConfiguration(service -> service.chunkedEncodingEnabled(false))
              .overrideConfiguration(calls -> calls.apiCallTimeout(TIMEOUT));
      client =
          (address.endpoint() == null ? builder : builder.endpointOverride(address.endpoint()))
              .build();
    }
    return client;
  }

  @Override
  @SuppressWarnings("deprecation") // MD5 is what the protocol asks for.
  public void put(String path, byte[] content) throws IOException {
    String digest = Base64.getEncoder().encodeToString(Hashing.md5().hashBytes(content).asBytes());
    call(
        () ->
            client()
                .putObject(
                    put ->
                        put.bucket(address.name()).key(address.prefix() + path).contentMD5(digest),
                    RequestBody.fromBytes(content)));
  }

  @Override
  public void delete(String folder, String partOfName) throws IOException {
    call(
        () ->
            client()
                .listObjectsV2Paginator(
                    list -> list.bucket(address.name()).prefix(address.prefix() + folder + "/"))
                .contents()
                .stream()
                .filter(file -> file.key().contains(partOfName))
                .forEach(
                    file ->
                        client()
                            .deleteObject(
                                delete -> delete.bucket(address.name()).key(file.key()))));
  }

  private void call(Runnable request) throws RetryLaterException {
    try {
      request.run();
    } catch (SdkException e) {
      String cause =
          String.valueOf(e.getMessage()).startsWith("Unable to load credentials")
              ? "there are no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or use a profile or a role"
              : e.getMessage();
      throw new RetryLaterException("bucket " + address.name() + ": " + cause, Duration.ZERO);
    }
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.close();
    }
  }
}
