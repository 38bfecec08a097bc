package dev.turngate.journal;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class FileJournalsTest extends JournalsContract {
  @TempDir Path folder;

  @Override
  protected Journals open() throws IOException {
    return new FileJournals(folder, 1, Long.MAX_VALUE, meters);
  }
}
