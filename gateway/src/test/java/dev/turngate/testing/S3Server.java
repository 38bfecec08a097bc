package dev.turngate.testing;

import dev.turngate.load.Child;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** SeaweedFS, from the program {@code weed}, with one bucket. */
public final class S3Server extends Service {
  public static final String KEY = "scratch-key";
  public static final String SECRET = "scratch-secret";
  public static final String BUCKET = "lake";

  private final List<String> command =
      new ArrayList<>(List.of("weed", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"));

  public S3Server() throws IOException, InterruptedException {
    Files.writeString(
        scratch.folder().resolve("s3.json"),
        "{'identities': [{'name': 'test', 'actions': ['Admin'], 'credentials': [{'accessKey': '%s', 'secretKey': '%s'}]}]}"
            .formatted(KEY, SECRET)
            .replace('\'', '"'));
    command.addAll(
        List.of(
            "-s3",
            "-s3.config=s3.json",
            "-s3.port=" + port,
            "-s3.port.iceberg=0",
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=16"));
    for (String name :
        List.of(
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
            "s3.port.grpc")) {
      command.add("-" + name + "=" + Child.freePort());
    }
    start();
  }

  @Override
  List<String> command() {
    return command;
  }

  @Override
  void probe() {
    try (S3Client client = client()) {
      if (client.listBuckets().buckets().isEmpty()) {
        client.createBucket(create -> create.bucket(BUCKET));
      }
    }
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + port);
  }

  private S3Client client() {
    return S3Client.builder()
        .endpointOverride(url())
        .region(Region.US_EAST_1)
        .forcePathStyle(true)
        .credentialsProvider(() -> AwsBasicCredentials.create(KEY, SECRET))
        .build();
  }

  /** Copies every object into a new folder. */
  public Path download(Path parent) throws IOException {
    Path folder = Files.createTempDirectory(parent, "bucket");
    try (S3Client client = client()) {
      for (var object : client.listObjectsV2Paginator(list -> list.bucket(BUCKET)).contents()) {
        Path file = folder.resolve(object.key());
        Files.createDirectories(file.getParent());
        client.getObject(get -> get.bucket(BUCKET).key(object.key()), file);
      }
    }
    return folder;
  }
}
