package dev.turngate.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A cursor kept in a small text file: the offset, a line break, the note. */
final class FileCursor implements Journal.Cursor {
  private final Path file;
  private final Consumer<FileCursor> release;
  private boolean released;
  private volatile long offset;
  private volatile String note = "";
  private String saved = "";

  FileCursor(Path folder, String consumer, long initialOffset, Consumer<FileCursor> release)
      throws IOException {
    this.release = release;
    file = folder.resolve(URLEncoder.encode(consumer, UTF_8) + ".cursor");
    if (!Files.exists(file)) {
      commit(initialOffset, "");
      Disk.syncFolder(folder);
      return;
    }
    saved = Files.readString(file);
    String[] lines = saved.split("\n", 2);
    if (lines.length != 2 || !lines[0].matches("\\d{1,18}")) {
      throw new IOException(file + " is damaged; a line with 0 in it replays the whole journal");
    }
    offset = Long.parseLong(lines[0]);
    note = lines[1];
  }

  @Override
  public long offset() {
    return offset;
  }

  @Override
  public String note() {
    return note;
  }

  /** Takes effect in memory even if the write fails, so that a full disk can still be freed. */
  @Override
  public synchronized void commit(long offset, String note) throws IOException {
    if (released) {
      return; // A delivery that was given up on has finished after all.
    }
    this.offset = offset;
    this.note = note;
    String content = offset + "\n" + note;
    if (!content.equals(saved)) {
      Disk.replace(file, content.getBytes(UTF_8));
      saved = content;
    }
  }

  @Override
  public synchronized void sync() throws IOException {
    if (released) {
      throw new IOException("the delivery has been stopped");
    }
    commit(offset, note);
    Disk.syncFolder(file.resolveSibling("."));
  }

  @Override
  public synchronized void release() {
    released = true;
    release.accept(this);
  }
}
