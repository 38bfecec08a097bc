package dev.turngate.store;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.turngate.proto.StoreProto;
import dev.turngate.route.Routes;
import dev.turngate.turn.Revision;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Where a stored turn was routed, and its alerts. Its scores follow it there, and an erasure
 * reports it.
 */
record StoredVerdict(StoreProto.Verdict stored) {
  static final StoredVerdict NONE = new StoredVerdict(StoreProto.Verdict.getDefaultInstance());

  static StoredVerdict read(ResultSet row) throws SQLException {
    byte[] bytes = row.getBytes("verdict");
    try {
      return bytes == null ? NONE : new StoredVerdict(StoreProto.Verdict.parseFrom(bytes));
    } catch (InvalidProtocolBufferException e) {
      throw new SQLException("a turn's verdict is damaged", e);
    }
  }

  /** A preview or an alert goes along no route, so it adds only its alerts. */
  StoredVerdict after(Revision revision) {
    var next =
        stored.toBuilder()
            .clearAlerts()
            .addAllAlerts(
                new TreeSet<>(
                    Sets.union(Set.copyOf(stored.getAlertsList()), revision.release().alerts())));
    if (revision.kind() == Revision.Kind.OPEN || revision.kind() == Revision.Kind.ALERT) {
      return new StoredVerdict(next.build());
    }
    if (stored.getReleasedMillis() == 0) {
      next.setReleasedMillis(revision.releasedMillis());
    }
    revision
        .destinations()
        .forEach(
            (exporter, privacy) ->
                next.putDestinations(
                    exporter,
                    stored.getDestinationsOrDefault(exporter, privacy) == privacy
                        ? privacy
                        : Routes.STRICTEST));
    next.clearWithdrawn()
        .addAllWithdrawn(
            Sets.union(Set.copyOf(stored.getWithdrawnList()), revision.release().withdrawn()));
    return new StoredVerdict(next.build());
  }

  /** Returns the exporters that still take the turn, each with the id of its privacy. */
  Map<String, Integer> destinations() {
    return Maps.filterKeys(
        stored.getDestinationsMap(), exporter -> !stored.getWithdrawnList().contains(exporter));
  }
}
