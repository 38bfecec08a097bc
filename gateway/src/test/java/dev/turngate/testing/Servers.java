package dev.turngate.testing;

import java.io.IOException;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/** The broker and database of the cluster tests, each started when it is first wanted. */
public final class Servers implements LauncherSessionListener {
  public static final boolean STORE_IS_POSTGRES =
      "postgres".equals(System.getProperty("turngate.test.store"));

  private static Broker broker;
  private static PostgresServer postgres;

  public static synchronized Broker broker() throws IOException, InterruptedException {
    broker = broker == null ? new Broker(System.getProperty("java.class.path")) : broker;
    return broker;
  }

  public static synchronized String newDatabase() throws IOException {
    try {
      postgres = postgres == null ? new PostgresServer() : postgres;
      return postgres.newDatabase();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void launcherSessionClosed(LauncherSession session) {
    Stream.of(broker, postgres).filter(Objects::nonNull).forEach(Service::close);
  }
}
