package dev.turngate.store;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** Where a PostgreSQL store is. The user and password may be in the URL instead. */
public record PostgresUrl(String url, @Nullable String user, @Nullable String password) {
  /** The driver would log a URL that it cannot read, password and all. */
  private static final java.util.logging.Logger DRIVER_LOG =
      java.util.logging.Logger.getLogger("org.postgresql");

  public boolean isValid() {
    DRIVER_LOG.setLevel(java.util.logging.Level.OFF);
    return org.postgresql.Driver.parseURL(url, null) != null && !url.matches("[^?]*@.*");
  }

  PGSimpleDataSource source() {
    var source = new PGSimpleDataSource();
    source.setApplicationName("turngate");
    source.setTcpKeepAlive(true);
    source.setReWriteBatchedInserts(true);
    source.setSocketTimeout(300);
    source.setLogServerErrorDetail(false); // It quotes rows.
    source.setURL(url);
    Optional.ofNullable(user).ifPresent(source::setUser);
    Optional.ofNullable(password).ifPresent(source::setPassword);
    return source;
  }

  @Override
  public String toString() {
    return "the PostgreSQL store";
  }
}
