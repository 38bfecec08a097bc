package dev.turngate.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class GroupCommitTest {
  private final List<Integer> groups = new CopyOnWriteArrayList<>();

  private GroupCommit open() {
    return new GroupCommit(
        "test",
        records -> {
          groups.add(records.size());
          return new long[records.size()];
        });
  }

  @Test
  void smallAppendsInQuickSuccession_shareSyncs_howeverFastTheDiskIs() {
    try (var commit = open()) {
      for (int i = 0; i < 300; i++) {
        var unused = commit.append(List.of(ByteBuffer.allocate(100)));
        LockSupport.parkNanos(200_000);
      }
    }
    assertThat(groups.stream().mapToInt(size -> size).sum()).isEqualTo(300);
    assertThat(groups).hasSizeLessThan(200);
  }
}
