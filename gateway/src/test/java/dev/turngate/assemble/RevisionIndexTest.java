package dev.turngate.assemble;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RevisionIndexTest {
  @Test
  void findsWhatAListWould_asItGrowsAndWraps() {
    var random = new Random(1);
    var index = new RevisionIndex(3000);
    var kept = new ArrayDeque<long[]>();
    for (long offset = 0; offset < 20_000; offset++) {
      long hash = random.nextInt(40) + ((long) random.nextInt(40) << 32);
      index.add(hash, offset, 0);
      kept.addFirst(new long[] {hash, offset});
      long oldest = random.nextInt(5000) == 0 ? offset - 100 : offset - 2999;
      index.dropBefore(random.nextBoolean() || oldest > offset - 2999 ? oldest : 0);
      while (kept.getLast()[1] < oldest) {
        kept.removeLast();
      }
      var found = new ArrayList<Long>();
      for (int slot = index.latest(hash); slot != RevisionIndex.NONE; slot = index.before(slot)) {
        found.add(index.offset(slot));
      }
      assertThat(found)
          .isEqualTo(
              kept.stream().filter(entry -> entry[0] == hash).map(entry -> entry[1]).toList());
    }
  }
}
