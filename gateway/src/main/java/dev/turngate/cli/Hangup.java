package dev.turngate.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.slf4j.LoggerFactory;

/** SIGHUP. The JDK's class for signals is supported, but the compiler warns of any direct use. */
final class Hangup {
  private Hangup() {}

  /** Does nothing where there is no such signal, as on Windows. */
  static void handle(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.lookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      Object onSignal =
          MethodHandleProxies.asInterfaceInstance(
              handler, MethodHandles.dropArguments(run, 0, signal));
      Object before =
          signal
              .getMethod("handle", signal, handler)
              .invoke(null, signal.getConstructor(String.class).newInstance("HUP"), onSignal);
      if (handler.getField("SIG_IGN").get(null).equals(before)) {
        LoggerFactory.getLogger(Hangup.class)
            .warn(
                "Started with SIGHUP ignored, as under nohup, so only `turngate reload` can reload it");
      }
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(Hangup.class).debug("SIGHUP cannot be handled here", e);
    }
  }
}
