package dev.turngate.http;

import io.grpc.util.AdvancedTlsX509KeyManager;
import io.grpc.util.CertificateUtils;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A port's certificate and key, which follow their files. Open connections keep the ones that they
 * began with.
 */
public final class ServerCertificate {
  private static final Logger log = LoggerFactory.getLogger(ServerCertificate.class);

  private final Listener.Tls files;
  private final AdvancedTlsX509KeyManager keys = new AdvancedTlsX509KeyManager();
  private List<X509Certificate> chain = List.of();
  private String lastMistake = "";

  public ServerCertificate(Listener.Tls files) throws IOException {
    this.files = files;
    load();
  }

  public SslContextBuilder context() {
    return SslContextBuilder.forServer(keys);
  }

  public long expiresSeconds() {
    return keys.getCertificateChain(keys.chooseServerAlias("", null, null))[0]
        .getNotAfter()
        .toInstant()
        .getEpochSecond();
  }

  /**
   * The two files are replaced one after the other, so a pair that does not fit leaves the old one
   * in use.
   */
  public void refresh() {
    try {
      if (load()) {
        log.info("Took up the renewed certificate {}", files.certificates());
      }
      lastMistake = "";
    } catch (IOException e) {
      if (!lastMistake.equals(e.getMessage())) {
        log.warn("The certificate stays as it was: {}", e.getMessage());
      }
      lastMistake = String.valueOf(e.getMessage());
    }
  }

  /** Returns whether the certificates have changed. */
  private boolean load() throws IOException {
    try (InputStream certificates = Files.newInputStream(files.certificates());
        InputStream keyFile = Files.newInputStream(files.key())) {
      X509Certificate[] found = CertificateUtils.getX509Certificates(certificates);
      if (found.length == 0) {
        throw new IOException(files.certificates() + " has no certificate");
      }
      if (chain.equals(List.of(found))) {
        return false;
      }
      PrivateKey key = CertificateUtils.getPrivateKey(keyFile);
      checkPair(key, found[0]);
      keys.updateIdentityCredentials(found, key);
      chain = List.of(found);
      return true;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException(
          "cannot use %s with %s; expected PEM, with the key in PKCS#8 as `openssl pkcs8 -topk8 -nocrypt` writes it"
              .formatted(files.certificates(), files.key()),
          e);
    }
  }

  private void checkPair(PrivateKey key, X509Certificate certificate)
      throws GeneralSecurityException, IOException {
    var signature =
        Signature.getInstance(
            key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    if (!signature.verify(signed)) {
      throw new IOException(files.key() + " is not the key of " + files.certificates());
    }
  }
}
