package dev.turngate.turn;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.turngate.otlp.Slice;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompressedTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 5000, 128 << 10, (128 << 10) + 1, 1 << 20})
  void quickOrWrappingFrame_isReadBackInEveryWay_andReachesAStoreAsZstd(int length)
      throws IOException {
    byte[] noise = new byte[length + 2];
    new Random(length).nextBytes(noise);
    for (byte[] array : List.of(noise, new byte[length + 2])) {
      var plain = new Slice(array, 1, length);
      assertReadable(Compressed.quickly(plain).frame(), plain);
      assertReadable(Compressed.wrapping(plain).frame(), plain);
    }
  }

  private static void assertReadable(Slice frame, Slice plain) throws IOException {
    int length = plain.length();
    byte[] record = new byte[frame.length() + 3];
    System.arraycopy(frame.array(), frame.offset(), record, 3, frame.length());
    var read = new Compressed(new Slice(record, 3, frame.length()));

    assertThat(read.plainBytes()).isEqualTo(length);
    assertThat(read.plain()).isEqualTo(plain);
    assertThat(read.borrowPlain().view()).isEqualTo(plain);
    assertThat(Zstd.decompress(read.zstd().copy(), length)).isEqualTo(plain.copy());
    var out = new ByteArrayOutputStream();
    read.writeTo(out);
    assertThat(out.toByteArray()).isEqualTo(plain.copy());
  }
}
