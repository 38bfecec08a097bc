package dev.turngate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A self-signed certificate for 127.0.0.1, as {@code cert.pem} and {@code key.pem} in a folder. */
public record Certificate(Path pem, KeyStore store) {
  public static final String PASSWORD = "changeit";

  public static Certificate create(Path folder) throws Exception {
    Path file = folder.resolve("server.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    var command =
        new ArrayList<>(List.of(keytool, "-keystore", file.toString(), "-storepass", PASSWORD));
    command.addAll(
        List.of(
            "-genkeypair -alias server -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1"
                .split(" ")));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    var store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    write(
        folder.resolve("key.pem"),
        "PRIVATE KEY",
        store.getKey("server", PASSWORD.toCharArray()).getEncoded());
    return new Certificate(
        write(
            folder.resolve("cert.pem"), "CERTIFICATE", store.getCertificate("server").getEncoded()),
        store);
  }

  private static Path write(Path file, String label, byte[] der) throws IOException {
    return Files.writeString(
        file,
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(der)));
  }
}
