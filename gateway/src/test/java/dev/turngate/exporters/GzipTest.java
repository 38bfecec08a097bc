package dev.turngate.exporters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.otlp.Slice;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GzipTest {
  private static Slice gunzip(Slice gzip) throws IOException {
    return Slice.of(new GZIPInputStream(new ByteArrayInputStream(gzip.copy())).readAllBytes());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 7, 300, 65_535, 65_536, 1_000_003, 4_000_000})
  void eitherDeflater_givesBackEveryByte_whereverTheBodyStarts(int length) throws IOException {
    var random = new Random(length);
    for (int distinctBytes : new int[] {1, 2, 20, 256}) {
      int offset = random.nextInt(2) * 5;
      byte[] array = new byte[offset + length + 3];
      for (int i = 0; i < array.length; i++) {
        array[i] = (byte) random.nextInt(distinctBytes);
      }
      var body = new Slice(array, offset, length);
      assertThat(gunzip(Gzip.compress(body))).isEqualTo(body);
      assertThat(gunzip(Gzip.compress(body, new Deflater(1, true)))).isEqualTo(body);
    }
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void isal_loads() {
    assertThat(Gzip.HAS_ISAL).isTrue();
  }
}
